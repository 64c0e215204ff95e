"""One description of a bot serves the levels and every user's network."""

import pickle

import numpy as np
import pytest
from policies_by_hand import linear, with_history_and_value
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent, policy_agent
from shkobba_agents.candidates import take
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.loading.migrations import current_spec
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import Rules


@pytest.fixture(scope="module")
def views():
    return views_of(games_in_play(Rules(), 111))


@pytest.mark.parametrize("level", LEVELS)
def test_the_weights_of_hard_at_a_level_play_as_that_level(level, views):
    few = ",worlds=4" * (level == "expert")
    own = load_agent(f"{SHIPPED_FILES[2]}:level={level}{few}", seed=3)
    shipped = load_agent(f"{level}:trust=false{few}", seed=3)
    assert own.bot == shipped.bot
    assert own.act(views).tolist() == shipped.act(views).tolist()


def test_a_model_plays_the_parts_of_a_level_that_it_can():
    no_values = policy_agent(linear, level="expert").bot
    turn_values = policy_agent(with_history_and_value, level="expert").bot
    assert (no_values.solver, no_values.sensible, no_values.search) == (True, False, "none")
    assert (turn_values.sensible, turn_values.search) == (False, "rollouts")


@pytest.mark.parametrize("spec", ["easy", "hard", "expert:worlds=4", "hard:history=false"])
def test_a_level_plays_the_same_after_pickling(spec, views):
    agent = load_agent(spec, seed=1)
    assert pickle.loads(pickle.dumps(agent)).act(views).tolist() == agent.act(views).tolist()


@pytest.mark.parametrize(("setting", "temperature"), [("sample=true", 1), ("temperature=3", 3)])
def test_a_sampling_agent_plays_each_move_as_often_as_its_policy_says(setting, temperature, views):
    candidates, policy, _ = policy_agent(linear).assess(views[:20])
    wanted = candidates.softmax(np.log(policy + 1e-30) / temperature)
    agent = policy_agent(linear, 0, **dict([setting.split("=")]))
    assert agent.assess(views[:20]).probabilities == pytest.approx(wanted, abs=1e-4)

    played = agent.act(take(views, np.tile(np.arange(20), 2000))).reshape(2000, 20)
    rows = np.concatenate([candidates.rows_of_actions(actions) for actions in played])
    assert np.bincount(rows, minlength=len(wanted)) / 2000 == pytest.approx(wanted, abs=0.04)
    assert ((wanted > 0.1) & (wanted < 0.9)).any()


@pytest.mark.parametrize(
    ("spec", "players", "uses_seed"),
    [
        ("hard", 2, False),
        ("hard", 4, False),
        ("hard:release=3", 4, True),
        ("hard:solver=false", 4, False),
        ("hard:sample=true", 2, True),
        ("expert", 2, True),
        ("medium", 2, True),
        ("greedy:solver=true,history=false", 2, False),
        ("counter", 2, True),
    ],
)
def test_an_agent_says_whether_its_seed_matters(spec, players, uses_seed):
    assert load_agent(spec).uses_seed(players) == uses_seed


@pytest.mark.parametrize(
    ("stored", "current"),
    [
        ("hard:forgets=0.4,slack=0.37", "hard:strength=40"),
        ("runs/a:solver=true, slack = .1,forgets=0.1", "runs/a:solver=true,strength=70"),
        ("hard:strength=50,forgets=0.1,slack=0.1", "hard:strength=35"),
        ("hard:strength=50", "hard:strength=50"),
        ("py:bot.py:Bot:slack=1", "py:bot.py:Bot:slack=1"),
        ("slack=1", "slack=1"),
    ],
)
def test_a_stored_spec_with_the_old_handicaps_moves_to_the_dial(stored, current):
    assert current_spec(stored) == current


@pytest.mark.parametrize("search", ["", ",search=rollouts,worlds=4"])
def test_deduction_reaches_four_players_of_a_single_network(search):
    views = views_of(games_in_play(Rules(4), 12, [19] if search else [30]))
    without, deduced = (
        load_agent(f"{SHIPPED_FILES[4]}:solver=true,deduction={time}{search}", 0).assess(views)
        for time in (0, 100)
    )
    assert np.abs(deduced.values - without.values).max() > 0.01
