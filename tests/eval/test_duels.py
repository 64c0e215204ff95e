import numpy as np
import pytest

from shkobba_agents import Agent, load_agent
from shkobba_env import Rules
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_eval import Estimate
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


def test_an_illegal_action_is_never_replaced():
    class Stubborn(Agent):
        def act(self, views):
            return np.zeros(len(views), dtype=np.int64)

    with pytest.raises(IllegalMoveError):
        duel(Stubborn(), load_agent("random"), rounds=2)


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


def test_a_longer_run_begins_with_the_same_deals_and_repeats_none():
    def seeds(rounds):
        schedule = Schedule.of(Rules(), rounds, None, 7)
        return np.concatenate([schedule.deal_seeds(chunk) for chunk in schedule.chunks()]).tolist()

    assert seeds(5000)[:150] == seeds(300)
    assert len(set(seeds(5000))) == 2500
