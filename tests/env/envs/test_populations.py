"""Partners and mixtures in the environments, and the true state for a centralised critic."""

import gymnasium
import numpy as np
import pytest
from plain_rules import CARDS

import shkobba_env
from shkobba_agents import mixture
from shkobba_env import OBSERVATION_SIZE, STATE_SIZE, Rules, ShkobbaError, true_states

ID = "Shkobba-v0"


class Witness:
    """Plays its first legal move, and adds its name and the seat to a list."""

    def __init__(self, name, seen):
        self.name, self.seen = name, seen

    def choose(self, view):
        self.seen.append((self.name, view["seat"]))
        return view["legal"][0]


def play_episode(env):
    terminated = False
    while not np.any(terminated):
        terminated = env.step(env.action_masks().argmax(axis=-1))[2]


def make(is_vector, **settings):
    return gymnasium.make_vec(ID, 1, **settings) if is_vector else gymnasium.make(ID, **settings)


@pytest.mark.parametrize("is_vector", [False, True])
def test_a_partner_sits_opposite_and_the_opponent_has_the_other_two_seats(is_vector):
    seen = []
    others = {role: Witness(role, seen) for role in ("opponent", "partner")}
    env = make(is_vector, rules=Rules(players=4), episode="round", seat=1, **others)
    env.reset(seed=0)
    play_episode(env)
    assert set(seen) == {("opponent", 0), ("opponent", 2), ("partner", 3)}
    with pytest.raises(ShkobbaError, match="a partner needs four players"):
        make(is_vector, partner="greedy")


@pytest.mark.parametrize("is_vector", [False, True])
def test_a_mixture_draws_one_member_for_each_episode_by_its_weight(is_vector):
    seen, drawn = [], []
    opponent = mixture({Witness("often", seen): 0.8, Witness("seldom", seen): 0.2})
    env = make(is_vector, episode="endgame", opponent=opponent)
    env.reset(seed=0)
    for _ in range(200):
        play_episode(env)
        (member,) = {name for name, _ in seen}
        drawn.append(member)
        seen.clear()
        env.reset()
    assert drawn.count("seldom") == pytest.approx(40, abs=17)


@pytest.mark.parametrize("players", [2, 4])
def test_the_true_state_is_an_observation_and_the_hands_that_it_hides(players):
    env = shkobba_env.env(Rules(players, cut=False))
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    hands = env.game.position()["hands"]
    for seat, state in enumerate([env.state(), true_states(env.game.records["state"])[0]]):
        assert state.shape == (STATE_SIZE,)
        assert state in env.state_space
        assert (state[:OBSERVATION_SIZE] == env.observe(f"player_{seat}")["observation"]).all()
        others = state[OBSERVATION_SIZE:].reshape(3, 40)
        shown = [{CARDS[card] for card in np.flatnonzero(hand)} for hand in others]
        later = [set(hands[(seat + step) % players]) for step in range(1, players)]
        assert shown == later + [set()] * (4 - players)
