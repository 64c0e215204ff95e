import numpy as np
import pytest

from shkobba_agents import Agent, fingerprint, load_agent, mixture
from shkobba_env import Rules
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_eval import Estimate, Tournament
from shkobba_eval.display.progress import Progress
from shkobba_eval.duels import duel
from shkobba_eval.schedule import Schedule


def play(a, b, **settings):
    return duel(load_agent(a), load_agent(b), **settings)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("length", [{"rounds": 200}, {"matches": 20}])
def test_a_deterministic_agent_against_itself_scores_exactly_zero(players, length):
    result = play("greedy", "greedy", rules=Rules(players=players), **length)
    assert result.margin == Estimate(0, 0, 0)
    assert result.win_rate.mean == 0.5
    assert all(a == b for a, b in result.points.values())


def test_the_seed_alone_decides_the_result():
    first, again, other = (play("random", "counter", rounds=40, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("length", [{"rounds": 1000}, {"matches": 100}])
def test_the_categories_add_up_to_the_margin(length):
    result = play("greedy", "random", **length)
    assert result.games in length.values()
    assert result.margin.low > 1.5
    assert sum(a - b for a, b in result.points.values()) == pytest.approx(result.margin.mean)


def test_a_cheap_agent_is_asked_for_whole_batches():
    agent, batches = load_agent("greedy"), []
    act = agent.act
    agent.act = lambda views: batches.append(len(views)) or act(views)
    duel(agent, load_agent("random"), rounds=10_000)
    assert np.mean(batches) > 100


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda views: [0] * len(views), r"action 0 \(1d\) is not legal: the round opens"),
        (lambda views: [-1] * len(views), "there is no action -1"),
        (lambda views: None, "expected 1 whole numbers"),
        (lambda views: [[1], [1, 2]], "expected one action a game"),
    ],
)
def test_an_illegal_action_is_named_with_its_agent(answer, reason):
    class Stubborn(Agent):
        def act(self, views):
            return answer(views)

    with pytest.raises(IllegalMoveError, match=f'"Stubborn" gave no legal action: {reason}'):
        duel("random", Stubborn(), rounds=2)


def test_specs_plain_rules_and_objects_that_only_choose_play_as_agents_do():
    class Borrower:
        choose = load_agent("greedy").choose

    expected = play("greedy", "counter", rules=Rules(players=4, cut=False), rounds=10)
    assert duel(Borrower(), "counter", rules={"players": 4, "cut": False}, rounds=1e1) == expected


@pytest.mark.parametrize(
    ("side", "reason"), [(len, "an Agent or an object with choose"), (Agent, "not its class")]
)
def test_what_cannot_play_is_refused(side, reason):
    with pytest.raises(ShkobbaError, match=reason):
        duel(side, "random", rounds=2)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({}, "one of the two"),
        ({"rounds": 2, "matches": 2}, "one of the two"),
        ({"rounds": 3}, "must be even"),
        ({"matches": 0}, "from 2 to"),
        ({"rounds": 2, "seed": -1}, "the seed"),
    ],
)
def test_a_wrong_length_or_seed_is_refused(settings, reason):
    with pytest.raises(ShkobbaError, match=reason):
        play("random", "random", **settings)


def test_a_longer_run_begins_with_the_same_shuffles_and_repeats_none():
    def seeds(rounds):
        schedule = Schedule.of(Rules(), rounds, None, 7)
        return np.concatenate(
            [schedule.shuffle_seeds(chunk) for chunk in schedule.chunks()]
        ).tolist()

    assert seeds(5000)[:150] == seeds(300)
    assert len(set(seeds(5000))) == 2500


def test_partners_are_a_text_or_a_pair_of_any_agents_and_the_result_knows_them_again():
    named = duel("greedy+counter", "random", players=4, rounds=8)
    assert (
        duel((load_agent("greedy"), "counter"), "random", rules={"players": 4}, rounds=8) == named
    )
    (row,) = named.table()
    assert (row["a"], row["a_fingerprint"]) == ("greedy+counter", fingerprint("greedy+counter"))
    with pytest.raises(ShkobbaError, match="Partners need four players"):
        duel("greedy+counter", "random", rounds=8)


def test_a_mixture_keeps_one_member_for_a_whole_match():
    class Member:
        def __init__(self):
            self.games = set()

        def choose(self, view):
            self.games.add(view["seat"])
            return view["legal"][0]

    for seed in range(4):
        members = [Member(), Member()]
        duel(mixture(members), "random", matches=2, seed=seed)
        assert sum(len(each.games) for each in members) == 2  # One for each of the two matches.


def test_quiet_shows_no_progress_and_nor_does_work_within_other_work(capsys):
    Tournament(["greedy", "random"], rounds=2).play(workers=1, quiet=True)
    with Progress("Training"):
        Tournament(["greedy", "random"], rounds=2).play(workers=1)
    assert capsys.readouterr() == ("", "0:00:00  Training\n")
