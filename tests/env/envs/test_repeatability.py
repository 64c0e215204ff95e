"""Seeds, copies and pickles, for every front door alike."""

import pickle
import random
from copy import copy, deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from random_play import played

import shkobba_env
from shkobba_agents import load_agent
from shkobba_env import BatchEnv, Game, Rules

RULES = Rules(players=4)


def reset(env, seed):
    env.reset(seed=seed)
    return env


def step_game(game):
    if game.winner is None:
        game.play(min(game.legal_moves()))
    return game.position(), game.scores, len(game.rounds)


def step_aec(env):
    observation, _, done, _, _ = env.last()
    env.reset() if done else env.step(observation["action_mask"].argmax())
    return env.last()


def step_single(env):
    mask = env.action_masks()
    stepped = env.step(mask.argmax())
    return (stepped, env.reset()) if stepped[2] else stepped


def step_vector(vector):
    return vector.step(vector.action_masks().argmax(axis=1))


def step_batch(batch):
    return tuple(batch.step(load_agent("greedy").act(batch.views())))


def gym_settings(opponent=None):
    return {"rules": RULES, "episode": "round", "seat": "random", "opponent": opponent}


DOORS = {
    "game": (lambda seed: Game(RULES, seed), step_game),
    "pettingzoo": (lambda seed: reset(shkobba_env.env(RULES, "round"), seed), step_aec),
    "gymnasium": (
        lambda seed: reset(gymnasium.make("Shkobba-v0", **gym_settings()), seed),
        step_single,
    ),
    "gymnasium against an agent": (
        lambda seed: reset(
            gymnasium.make("Shkobba-v0", **gym_settings(load_agent("counter"))), seed
        ),
        step_single,
    ),
    "gymnasium against a level": (
        lambda seed: reset(gymnasium.make("Shkobba-v0", **gym_settings("hard")), seed),
        step_single,
    ),
    "vector": (
        lambda seed: reset(gymnasium.make_vec("Shkobba-v0", 3, **gym_settings()), seed),
        step_vector,
    ),
    "compact batch": (
        lambda seed: reset(BatchEnv(3, RULES, compact=True, threads=2), seed),
        lambda batch: deepcopy(step_batch(batch)),  # Its arrays are reused.
    ),
    "batch": (lambda seed: reset(BatchEnv(3, RULES, scores="random"), seed), step_batch),
}
every_door = pytest.mark.parametrize(("make", "step"), DOORS.values(), ids=DOORS)


def trace(door, step, steps=45):
    """What comes back over more than a round. It is kept, so an overwritten array would show."""
    kept, copies = [], []
    for _ in range(steps):
        kept.append(step(door))
        copies.append(deepcopy(kept[-1]))
    assert same(kept, copies)
    return kept


def same(first, second):
    return data_equivalence(tuple(first), tuple(second), exact=True)


@every_door
@pytest.mark.parametrize("duplicate", [deepcopy, lambda door: pickle.loads(pickle.dumps(door))])
def test_a_copy_taken_in_mid_game_plays_on_as_the_original_does(make, step, duplicate):
    original = make(0)
    trace(original, step, steps=5)
    twin = duplicate(original)
    assert same(trace(original, step), trace(twin, step))


@every_door
def test_one_seed_gives_the_same_games_without_a_global_generator(make, step):
    def global_states():
        return random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002

    before = global_states()
    first, again, other = (trace(make(seed), step) for seed in (1, 1, 2))
    assert same(first, again)
    assert not same(first, other)
    assert global_states() == before


def test_games_without_a_seed_differ():
    assert Game().position()["deck"] != Game().position()["deck"]


@pytest.mark.parametrize(
    ("make", "step"),
    [
        (shkobba_env.env, step_aec),
        (lambda: gymnasium.make("Shkobba-v0"), step_single),
        (lambda: gymnasium.make_vec("Shkobba-v0", 2), step_vector),
        (lambda: BatchEnv(2), step_batch),
    ],
)
def test_copies_made_before_any_seed_or_reset_deal_differently(make, step):
    original = make()
    assert not same(*(trace(reset(deepcopy(original), None), step, steps=3) for _ in range(2)))


@pytest.mark.parametrize("opponent", [None, "random"])
def test_their_opponents_play_differently_too(opponent):
    original = gymnasium.make_vec("Shkobba-v0", 50, seat=1, opponent=opponent)
    options = {"position": Game(seed=0).position()}
    assert not same(*(deepcopy(original).reset(options=options) for _ in range(2)))


@pytest.mark.parametrize("duplicate", [copy, Game.copy])
def test_a_shallow_copy_of_a_game_is_a_game_of_its_own(duplicate):
    game = played(36)
    before, twin = game.position(), duplicate(game)
    twin.play(twin.legal_moves()[0])
    assert (game.position(), game.rounds, len(twin.rounds)) == (before, [], 1)
