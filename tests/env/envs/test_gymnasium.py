"""The Gymnasium environment and its native vector."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import deepcopy
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from positions_by_hand import position_with

from shkobba_agents import load_agent
from shkobba_env import NUM_ACTIONS, IllegalMoveError, Rules, ShkobbaError
from shkobba_env.envs.vector import ShkobbaVectorEnv

ID = "shkobba_env:Shkobba-v0"
KEEP = 1094
COLLECTOR = "cmd:" + shlex.join(
    [sys.executable, str(Path(__file__).parents[3] / "examples/bot.py")]
)


class FirstMove:
    def __init__(self):
        self.seats = set()

    def choose(self, view):
        self.seats.add(view["seat"])
        return view["legal"][0]


class Cheat:
    def choose(self, view):
        return "keep"


def play_out(env, seed):
    _, info = env.reset(seed=seed)
    rewards, done = [], False
    while not done:
        assert (env.action_masks() == info["action_mask"]).all()
        _, reward, done, truncated, info = env.step(info["action_mask"].argmax())
        assert not truncated
        rewards.append(reward)
    return rewards


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"episode": "round", "seat": "random"},
        {"rules": Rules(players=4, win_by=2, cut=False, queen_is_eight=True), "seat": 3},
    ],
)
def test_gymnasiums_own_check_passes(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


def test_gymnasiums_own_check_passes_against_an_agent():
    check_env(gymnasium.make(ID, opponent="counter").unwrapped, skip_render_check=True)


def test_an_opponents_spec_plays_as_its_agent_and_survives_json():
    env = gymnasium.make(ID, opponent="counter", rules=Rules(target=5))
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    loaded = gymnasium.make(ID, opponent=load_agent("counter"), rules=Rules(target=5))
    for each in (env, again, loaded):
        play_out(each, seed=0)
    assert env.game.position() == again.game.position() == loaded.game.position()
    assert "greedy" in gymnasium.make_vec(ID, 2, opponent="greedy").spec.to_json()
    with pytest.raises(ShkobbaError, match='Did you mean "greedy"'):
        gymnasium.make(ID, opponent="gredy")


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_closing_closes_an_opponent_from_a_spec_but_not_the_callers(make, monkeypatch):
    closed, agent = [], load_agent("greedy")
    monkeypatch.setattr(type(agent), "close", lambda self: closed.append(self))
    make(ID, opponent=agent).close()
    assert not closed
    make(ID, opponent="greedy").close()
    assert len(closed) == 1


def final_observations(vector):
    _, info = vector.reset(seed=0)
    for _ in range(19):
        observations, _, done, _, info = vector.step(info["action_mask"].argmax(axis=1))
    vector.close()
    assert done.all()
    return observations


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("spec", [COLLECTOR, "hard"], ids=["cmd", "hard"])
def test_an_opponent_plays_in_other_processes_and_threads_as_it_does_here(spec):
    with closing(load_agent(spec)) as agent:
        make = partial(gymnasium.make_vec, ID, 2, episode="round", opponent=agent)
        wanted = final_observations(make())
        for opponent in (agent, spec):
            forked = make(vectorization_mode="async", opponent=opponent)
            assert np.array_equal(final_observations(forked), wanted)
        with ThreadPoolExecutor(3) as threads:
            for observations in threads.map(final_observations, [make() for _ in range(3)]):
                assert np.array_equal(observations, wanted)


@pytest.mark.parametrize("episode", ["match", "round"])
@pytest.mark.parametrize(("players", "seat"), [(2, 0), (2, 1), (4, 2), (4, 3)])
def test_the_last_step_pays_the_seats_result(episode, players, seat):
    opponent = FirstMove()
    env = gymnasium.make(ID, rules=Rules(players), episode=episode, seat=seat, opponent=opponent)
    *before, last = play_out(env, seed=seat)
    points, side = env.game.rounds[0].points, seat % 2
    margin, won = points[side] - points[1 - side], env.game.winner == side
    assert last == (margin if episode == "round" else 2 * won - 1)
    assert not any(before)
    assert opponent.seats == set(range(players)) - {seat}
    assert env.moves_played == 37 * len(env.game.rounds)


@pytest.mark.parametrize("action", [0, -1, NUM_ACTIONS, 0.5])
@pytest.mark.parametrize(("episode", "worst"), [("match", -1), ("round", -22)])
def test_an_illegal_action_forfeits_by_default(action, episode, worst):
    env = gymnasium.make(ID, episode=episode)
    env.reset(seed=0)
    _, reward, done, _, info = env.step(action)
    assert (reward, done, info["action_mask"].sum()) == (worst, True, 1)
    assert "action" in info["illegal_action"]
    with pytest.raises(IllegalMoveError, match="call reset"):
        env.step(KEEP)


def test_an_illegal_action_can_raise_instead():
    env = gymnasium.make(ID, on_illegal="raise")
    env.reset(seed=0)
    before = env.game.position()
    with pytest.raises(IllegalMoveError, match="keep or throw"):
        env.step(0)
    assert env.game.position() == before


def test_an_opponents_illegal_move_is_an_error_and_the_caller_never_moves_for_it():
    env = gymnasium.make(ID, opponent=Cheat(), seat=1)
    vector = gymnasium.make_vec(ID, 1, opponent=Cheat(), seat=1)
    position = position_with("9h 10h", "1c", turn=1)
    for each, shape in ((env, ()), (vector, (1,))):
        each.reset(options={"position": position})
        action = np.full(shape, each.action_masks().argmax())
        with pytest.raises(ShkobbaError, match='the bot "Cheat" made an illegal move'):
            each.step(action)
        with pytest.raises(ShkobbaError, match="call reset"):
            each.step(action)


@pytest.mark.parametrize(
    "setting", [{"opponent": 3}, {"opponent": Cheat}, {"seat": 2}, {"on_illegal": "skip"}]
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ShkobbaError, match=next(iter(setting))):
        gymnasium.make(ID, **setting)
    with pytest.raises(ShkobbaError, match=next(iter(setting))):
        gymnasium.make_vec(ID, 2, **setting)


def test_a_position_in_which_the_seat_never_moves_is_refused():
    position = position_with("7h", others=[""], deck_size=0, turn=1)
    for env in (gymnasium.make(ID, episode="round"), gymnasium.make_vec(ID, 2, episode="round")):
        with pytest.raises(ShkobbaError, match="ends before"):
            env.reset(options={"position": position})


@pytest.mark.parametrize("rules", [Rules(), Rules(players=4), Rules(cut=False)])
def test_the_native_vector_plays_as_single_environments_do(rules):
    settings = {"rules": rules, "episode": "round", "seat": 1, "opponent": load_agent("greedy")}
    native = gymnasium.make_vec(ID, 3, **settings)
    plain = gymnasium.make_vec(ID, 3, vectorization_mode="sync", **settings)
    assert isinstance(native, ShkobbaVectorEnv)

    step = native.reset(seed=7)
    assert data_equivalence(step, plain.reset(seed=7), exact=True)
    for _ in range(36 // rules.players):
        actions = step[-1]["action_mask"].argmax(axis=1)
        step = native.step(actions)
        assert data_equivalence(step, plain.step(actions), exact=True)
        assert step[0] in native.observation_space
    assert step[2].all()
    assert step[1].any()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_begins_new_episodes_as_its_autoreset_mode_says(mode):
    vector = gymnasium.make_vec(ID, 4, episode="round", autoreset_mode=mode)
    first, info = vector.reset(seed=0)
    for _ in range(19):
        observations, _, done, _, info = vector.step(info["action_mask"].argmax(axis=1))
    assert done.all()
    if mode is AutoresetMode.SAME_STEP:
        assert info["_final_obs"].all()
        assert info["final_obs"][0] in vector.single_observation_space
    else:
        observations, rewards, done, _, info = vector.step(np.zeros(4, dtype=int))
        assert not rewards.any()
        assert not done.any()
    assert info["action_mask"][:, KEEP].all()
    assert (vector.action_masks() == info["action_mask"]).all()
    assert (observations != first).any()


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_a_finished_game_leaves_a_policy_an_action_to_draw(mode):
    vector = gymnasium.make_vec("Shkobba-v0", 3, mode, episode="round", on_illegal="raise")
    masks, ends = vector.reset(seed=0)[1]["action_mask"], 0
    for _ in range(45):
        *_, done, _, info = vector.step(masks.argmax(axis=1))
        masks, ends = info["action_mask"], ends + done.sum()
        assert masks.any(axis=1).all()
    assert ends == 6


def test_a_reset_mask_restarts_its_games_and_leaves_the_others():
    settings = {"episode": "round", "seat": 1, "opponent": "greedy"}
    native = gymnasium.make_vec(ID, 3, **settings)
    plain = gymnasium.make_vec(ID, 3, vectorization_mode="sync", **settings)
    mask, traces = np.array([False, True, False]), []
    for vector in (native, plain):
        before, info = vector.reset(seed=0)
        for _ in range(3):
            before, *_, info = vector.step(info["action_mask"].argmax(axis=1))
        after, reset = vector.reset(seed=[None, 9, None], options={"reset_mask": mask})
        assert (after == before).all(axis=1).tolist() == [True, False, True]
        masks = np.where(mask[:, None], reset["action_mask"], info["action_mask"])
        traces.append((after, vector.step(masks.argmax(axis=1))))
    assert data_equivalence(*traces, exact=True)


def test_without_autoreset_a_finished_game_waits_for_its_reset():
    vector = gymnasium.make_vec(ID, 2, autoreset_mode=AutoresetMode.DISABLED)
    vector = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector)
    vector.reset(seed=0)
    done = vector.step([KEEP, 0])[2]
    with pytest.raises(IllegalMoveError, match=r"game 1 is over.*reset_mask"):
        vector.step([KEEP, KEEP])
    _, info = vector.reset(options={"reset_mask": done})
    assert info["action_mask"][:, KEEP].tolist() == [0, 1]
    assert vector.episode_lengths.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"reset_mask": [True, False]}, "an array of 2 booleans"),
        ({"reset_mask": np.array([1, 0])}, "an array of 2 booleans"),
        ({"reset_mask": np.ones(3, dtype=bool)}, "an array of 2 booleans"),
        ({"position": position_with("7h", others=[""], deck_size=0, turn=1)}, "ends before"),
        ("position", "must be a dict"),
    ],
)
def test_a_reset_that_is_refused_leaves_the_vectors_games(options, reason):
    vector = gymnasium.make_vec(ID, 2, episode="round", opponent="greedy")
    with pytest.raises(ShkobbaError, match="call reset"):
        vector.reset(options={"reset_mask": np.array([True, False])})
    vector.reset(seed=0)
    untouched = deepcopy(vector)
    with pytest.raises(ShkobbaError, match=reason):
        vector.reset(options=options)
    assert data_equivalence(vector.step([KEEP] * 2), untouched.step([KEEP] * 2), exact=True)


def test_the_vector_works_under_gymnasiums_wrappers():
    vector = gymnasium.make_vec(ID, 4, episode="round", seat="random")
    vector = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector)
    (_, info), paid = vector.reset(seed=0), []
    for _ in range(45):
        _, rewards, done, _, info = vector.step(info["action_mask"].argmax(axis=1))
        paid += rewards[done].tolist()
    assert list(vector.return_queue) == paid
    assert len(paid) == 8
    assert set(vector.length_queue) == {18, 19}


def test_in_a_vector_an_illegal_action_forfeits_its_own_game_only():
    vector = gymnasium.make_vec(ID, 3)
    vector.reset(seed=0)
    _, rewards, done, _, info = vector.step([KEEP, 2**40, KEEP])
    assert (rewards.tolist(), done.tolist()) == ([0, -1, 0], [False, True, False])
    assert info["_illegal_action"].tolist() == done.tolist()
    assert "in game 1" in info["illegal_action"][1]


def test_a_vector_that_raises_leaves_all_its_games():
    vector = gymnasium.make_vec(ID, 3, on_illegal="raise")
    vector.reset(seed=0)
    untouched = deepcopy(vector)
    with pytest.raises(IllegalMoveError, match="in game 2"):
        vector.step([KEEP, KEEP, 0])
    assert data_equivalence(vector.step([KEEP] * 3), untouched.step([KEEP] * 3), exact=True)
