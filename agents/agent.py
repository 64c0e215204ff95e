"""The one interface of every agent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_env.encoding.actions import move_for
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import NOBODY, Ints, Records, Seeds
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import read_view


class Agent(ABC):
    """Chooses moves from what one seat may know.

    A subclass implements `act`. Duels, leagues and environments call it on whole batches.
    """

    def __init__(self, seed: int | None = None) -> None:
        self.reseed(seed)

    @abstractmethod
    def act(self, views: Records) -> Ints:
        """One legal action for each VIEW record. In every view, the seat is the one to move."""

    def assess(self, views: Records) -> Assessment:
        """The probability and the value of every legal move. By default, just what `act` plays."""
        candidates = list_candidates(states_of(views))
        probabilities = np.zeros(len(candidates.moves), dtype=np.float32)
        probabilities[candidates.rows_of_actions(self.act(views))] = 1
        return Assessment(candidates, probabilities, np.full_like(probabilities, np.nan))

    def choose(self, view: Mapping[str, Any]) -> Move:
        """The move for one view, given as plain data."""
        views = read_turn(view)
        return Move.from_code(move_for(views[0]["state"], int(self.act(views)[0])))

    def reseed(self, seed: int | None) -> None:
        """Start the agent's random choices afresh."""
        self._generator = np.random.default_rng(seed)

    def close(self) -> None:  # noqa: B027
        """Release what the agent holds, such as another process."""

    def _seeds(self, views: Records) -> Seeds:
        """One seed a view, so that a batch plays as the same views would one after another."""
        return draw_seeds(self._generator, len(views))


class SearchAgent(Agent):
    """Weighs every legal move and plays the likeliest. Forced moves cost it nothing."""

    @abstractmethod
    def search(self, views: Records, seeds: Seeds) -> Assessment:
        """Weigh the moves of each view, with no other randomness than the view's seed."""

    def assess(self, views: Records) -> Assessment:
        return self.search(views, self._seeds(views))

    def act(self, views: Records) -> Ints:
        seeds = self._seeds(views)
        candidates = list_candidates(states_of(views))
        rows = candidates.starts[:-1].copy()
        if len(open_turns := np.flatnonzero(candidates.sizes > 1)):
            searched, probabilities, _ = self.search(take(views, open_turns), seeds[open_turns])
            rows[open_turns] += searched.best(probabilities) - searched.starts[:-1]
        return candidates.actions(rows)


def read_turn(view: Mapping[str, Any]) -> Records:
    """A batch of one VIEW record, from the plain data of a seat that is to move."""
    views = read_view(view)
    winner, seat, turn = views[0]["winner"], views[0]["seat"], views[0]["state"]["turn"]
    if winner != NOBODY:
        raise ShkobbaError(f"there is no move to choose: side {winner} has won the match.")
    if seat != turn:
        raise ShkobbaError(f"this is the view of seat {seat}, but it is seat {turn}'s turn.")
    return views
