import numpy as np
import pytest
from positions_by_hand import view_with

from benchmarks.levels import passed_up, play_rounds
from shkobba_agents import Agent, load_agent
from shkobba_agents.candidates import take
from shkobba_agents.loading.levels import STRENGTHS
from shkobba_agents.wrappers.dial import Dial
from shkobba_env import Rules, ShkobbaError
from shkobba_env.engine.cards import DIAMONDS, OF_VALUE
from shkobba_eval import duel


@pytest.fixture(scope="module")
def views():
    scores = np.random.default_rng(0).integers(11, size=(300, 2))
    return play_rounds([load_agent("random", 0)] * 2, Rules(), scores, len(scores))[1]


@pytest.mark.parametrize(("level", "strength"), STRENGTHS.items())
def test_a_level_is_a_point_on_the_dial(views, level, strength):
    moves = load_agent(level, 0).act(views[::10]).tolist()
    assert load_agent(f"hard:strength={strength}", 0).act(views[::10]).tolist() == moves
    assert Dial(load_agent("hard"), strength, 0).act(views[::10]).tolist() == moves


def test_each_view_of_a_batch_may_have_its_own_strength(views):
    hard, some = load_agent("hard"), views[::10]
    strengths = np.resize([0, 55.5, 100], len(some))
    mixed = Dial(hard, seed=0).act_at(some, strengths)
    for strength in strengths[:3]:
        assert (Dial(hard, strength, 0).act(some) == mixed)[strengths == strength].all()


def test_assess_names_the_move_that_act_plays(views):
    candidates, probabilities, _ = load_agent("easy", 0).assess(views[::10])
    played = candidates.actions(candidates.best(probabilities))
    assert played.tolist() == load_agent("easy", 0).act(views[::10]).tolist()


@pytest.mark.slow
def test_the_steps_are_even_and_a_beginner_beats_the_lowest():
    losses = [duel("hard", f"hard:strength={s}", rounds=2000, seed=1).margin.mean for s in (0, 50)]
    assert losses[1] == pytest.approx(losses[0] / 2, abs=0.17)
    assert duel("greedy", "hard:strength=0", matches=200, seed=1).win_rate.low > 0.6


@pytest.mark.parametrize(("spec", "most"), [("hard:strength=0", 0), ("easy", 0.03)])
def test_a_weak_player_sees_every_prize(views, spec, most):
    for kind, passes in passed_up(load_agent(spec, 0), views).items():
        assert len(passes) > 10
        assert passes.mean() <= most, kind


def test_a_random_player_does_not(views):
    assert passed_up(load_agent("random", 0), views)["diamond twin"].mean() > 0.15


@pytest.mark.parametrize(
    ("hand", "table", "moves"),
    [
        ("2c 7d 9h", "10s", "2c 9h"),
        ("2c 5h 9h", "1s 4s 9c", "9h:9c"),
        ("2c 5h", "1s 4s 9c", "2c 5h:1s+4s"),
    ],
)
def test_a_beginner_keeps_the_seven_of_diamonds_and_sees_pairs_before_sums(hand, table, moves):
    beginner, view = load_agent("hard:strength=0", 0), view_with(hand, table)
    assert {str(beginner.choose(view)) for _ in range(20)} == set(moves.split())


def test_a_lapse_forgets_the_history_and_plain_cards_but_no_diamond_or_seven(views):
    class Witness(Agent):
        def act(self, shown):
            raise AssertionError

        def assess(self, shown):
            self.shown = shown
            return load_agent("greedy").assess(shown)

    late = take(views, np.flatnonzero(np.isin(views["state"]["deck_size"], (6, 12, 18))))
    Dial(witness := Witness(), 70, 0).assess(late)
    forgot = witness.shown["history"]["size"] == 0
    mistakes = witness.shown["state"]["piles"] ^ late["state"]["piles"]
    assert forgot.mean() == pytest.approx(0.3, abs=0.03)
    assert mistakes[forgot].any(axis=1).mean() > 0.8
    assert not mistakes[~forgot].any()
    assert not (mistakes & (DIAMONDS | OF_VALUE[7])).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("101", "less than or equal to 100"),
        ("-1", "greater than or equal to 0"),
        ("nan", "less than or equal to 100"),
        ("easy", "a valid number"),
    ],
)
def test_a_bad_strength_is_refused_with_its_cause(text, cause):
    with pytest.raises(ShkobbaError, match=f"strength={text} is wrong: it should be {cause}"):
        load_agent(f"hard:strength={text}")


@pytest.mark.parametrize("strength", [100.5, float("nan"), "40", True, None])
def test_so_is_one_that_is_given_as_a_value(strength):
    with pytest.raises(ShkobbaError, match="strength is a number from 0 to 100, not"):
        Dial(load_agent("greedy"), strength)
