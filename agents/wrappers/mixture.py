"""A population of agents, of which one is drawn for each episode."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from shkobba_agents.agent import Agent
from shkobba_agents.wrappers.composite import Composite
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.records import HAND_SIZE, Floats, Ints, Records
from shkobba_env.errors import ShkobbaError

_ODD = np.uint64(0x9E3779B97F4A7C15)


class Mixture(Composite):
    """Keeps nothing about a game: a member follows from the seed and the episode's number.

    Duels and environments number their episodes. For any other caller, the seat's first hand
    stands for that number, so the mixture draws for each round and seat, and apart for the cut.
    """

    def __init__(
        self, members: Sequence[Agent], weights: ArrayLike, name: str, seed: int | None = None
    ) -> None:
        self.name = name
        self.members, self.weights = tuple(members), np.divide(weights, np.sum(weights))
        super().__init__(dict(enumerate(members)), seed)

    def route(self, views: Records) -> tuple[Ints, Records]:
        hands = _first_hands(views)
        at_cut = self._seeds(views).view(np.int64)
        return self._drawn(np.where(hands, hands, at_cut)), views

    def act_in(self, views: Records, episodes: Ints) -> Ints:
        return self._act_by(self._drawn(episodes), self._checked(views), episodes)

    def chances(self, views: Records, draws: int = 1) -> Floats:
        raise ShkobbaError(
            "a mixture's chances at a turn depend on how likely each member was to reach it, which "
            'a view does not say. `method="exact"` and `method="train"` can exploit a mixture.'
        )

    def seed_offset(self, part: int) -> int:
        return part + 1  # A member that is a mixture must not draw as this one does.

    def uses_seed(self, players: int) -> bool:
        return True

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        Agent.reseed(self, seed)
        self._salt = np.random.SeedSequence(seed)

    def _drawn(self, numbers: Ints) -> Ints:
        bits = numbers.astype(np.uint64) + self._salt.generate_state(1, np.uint64)
        for _ in range(3):
            bits = (bits ^ bits >> np.uint64(32)) * _ODD
        return self.weights.cumsum()[:-1].searchsorted(bits / 2.0**64, side="right")


def _first_hands(views: Records) -> Ints:
    """The cards that each seat was dealt first in its round: those it played, and those it has."""
    state, history, seats = views["state"], views["history"], views["seat"].astype(np.int64)
    players, turns = state["rules"]["players"].astype(np.int64), np.arange(len(views))
    own = ((seats - state["starter"]) % players)[:, None] + players[:, None] * np.arange(HAND_SIZE)
    cards = 1 << (history["moves"][turns[:, None], own] >> DECK_SIZE)
    played = (cards * (own < history["size"][:, None])).sum(axis=1)
    return played | state["hands"][turns, seats] * (history["size"] < HAND_SIZE * players)
