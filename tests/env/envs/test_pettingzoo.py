from copy import deepcopy

import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, render_test, seed_test
from random_play import played

import shkobba_env
from shkobba_env import NUM_ACTIONS, Game, IllegalMoveError, Rules, ShkobbaError

# PettingZoo warns about dict observations in all but its own card and board games.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably",
    "ignore:Action mask numpy array is all zeros",
)

KINDS = [(players, episode) for players in (2, 4) for episode in ("match", "round")]


def started(players=2, episode="match", seed=0):
    env = shkobba_env.env(Rules(players=players), episode)
    env.reset(seed=seed)
    return env


def first_legal(env):
    observation, _, done, _, _ = env.last()
    return None if done else observation["action_mask"].argmax()


@pytest.mark.parametrize(("players", "episode"), KINDS)
def test_pettingzoos_own_checks_pass(players, episode):
    api_test(shkobba_env.env(Rules(players=players), episode), num_cycles=200)
    seed_test(lambda: shkobba_env.env(Rules(players=players), episode), num_cycles=100)


def test_pettingzoos_own_check_passes_under_the_other_rules():
    api_test(shkobba_env.env({"win_by": 2, "cut": False, "queen_is_eight": True}), num_cycles=100)


def test_pettingzoos_render_check_passes():
    render_test(shkobba_env.env)


def test_the_registered_environment_deals_as_game_does():
    env = pettingzoo.make("aec", "shkobba/shkobba-v0", rules=Rules(players=4))
    env.reset(seed=3)
    assert env.agents == ["player_0", "player_1", "player_2", "player_3"]
    assert env.unwrapped.game.position() == Game(Rules(players=4), seed=3).position()


@pytest.mark.parametrize(("players", "episode"), KINDS)
def test_the_rewards_add_up_to_each_seats_result(players, episode):
    for seed in range(5):
        env = started(players, episode, seed)
        totals = dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            totals[agent] += env.last()[1]
            env.step(first_legal(env))
        first, second = env.game.rounds[0].points
        result = first - second if episode == "round" else 1 - 2 * env.game.winner
        assert list(totals.values()) == [result, -result] * (players // 2)


@pytest.mark.parametrize(("players", "episode"), KINDS)
def test_observing_changes_nothing_and_only_the_seat_to_move_has_a_mask(players, episode):
    env, unwatched = started(players, episode), started(players, episode)
    for mover in env.agent_iter():
        for agent in env.possible_agents:
            has_mask = env.observe(agent)["action_mask"].any()
            assert has_mask == (agent == mover and not env.terminations[mover])
        assert data_equivalence(env.last(), unwatched.last(), exact=True)
        action = first_legal(env)
        env.step(action)
        unwatched.step(action)


def test_arrays_belong_to_the_caller():
    env, handed = started(), []
    for _ in range(10):
        observation = env.last()[0]
        handed.append((observation, deepcopy(observation)))
        env.last()[0]["action_mask"][:] = 0
        env.step(first_legal(env))
    env.reset()
    assert all(data_equivalence(kept, copy, exact=True) for kept, copy in handed)


@pytest.mark.parametrize("action", [0, -1, NUM_ACTIONS, 2**70, 1094.0, "keep", None, True, [1094]])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env = started()
    before = env.game.position(), env.last()
    with pytest.raises(IllegalMoveError, match="action"):
        env.step(action)
    assert data_equivalence((env.game.position(), env.last()), before, exact=True)


@pytest.mark.parametrize("kind", [int, np.int16, np.uint64, np.array])
def test_any_kind_of_integer_is_an_action(kind):
    env = started()
    env.step(kind(1094))
    assert env.game.position()["cut"]["choice"] == "keep"


def test_an_episode_can_begin_at_a_position():
    env, position = started(), played(12).position()
    env.reset(seed=0, options={"position": position, "other": 1})
    assert env.game.position() == position
    assert env.agent_selection == f"player_{position['turn']}"


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        (lambda: played(3, Rules(players=4)).position(), "the position has 4 players"),
        (lambda: played(1000).position(), "nothing is left to play"),
        (dict, "are missing"),
    ],
)
def test_a_position_that_cannot_be_played_leaves_the_episode_as_it_was(position, reason):
    env = started()
    before = env.game.position()
    with pytest.raises(ShkobbaError, match=reason):
        env.reset(options={"position": position()})
    assert env.game.position() == before


def test_a_step_outside_an_episode_is_refused():
    with pytest.raises(ShkobbaError, match="call reset"):
        shkobba_env.env().step(0)
    env = started(episode="round")
    while (action := first_legal(env)) is not None:
        env.step(action)
    with pytest.raises(IllegalMoveError, match="the only action left is None"):
        env.step(1094)
    env.step(None)
    env.step(None)
    with pytest.raises(IllegalMoveError, match="call reset"):
        env.step(None)


@pytest.mark.parametrize("setting", [{"episode": "deal"}, {"render_mode": "svg"}, {"rules": 4}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ShkobbaError, match=next(iter(setting))):
        shkobba_env.env(**setting)


def test_the_action_space_draws_and_refuses_as_gymnasiums_does():
    ours, theirs = started().action_space("player_0"), spaces.Discrete(NUM_ACTIONS)
    assert ours == theirs
    masks = np.random.default_rng(0).random((200, NUM_ACTIONS)) < 0.002
    draws = []
    for space in (ours, theirs):
        space.seed(0)
        draws.append(tuple(space.sample(mask) for mask in (*masks.astype(np.int8), None)))
    assert data_equivalence(*draws, exact=True)
    with pytest.raises(AssertionError, match="0 or 1"):
        ours.sample(np.full(NUM_ACTIONS, 2, dtype=np.int8))
