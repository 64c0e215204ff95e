"""The base of the agents that pass each turn on to one of their parts."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import ExitStack

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.formats.view_records import as_views


class Composite(Agent):
    """A subclass implements `route`. It seeds and closes its parts."""

    def __init__(self, parts: Mapping[int, Agent], seed: int | None = None) -> None:
        self.parts = dict(parts)
        self.house_rules = next(filter(None, (each.house_rules for each in parts.values())), None)
        super().__init__(seed)

    @abstractmethod
    def route(self, views: Records) -> tuple[Ints, Records]:
        """For each view, the key of the part that plays it, and the view as that part sees it."""

    def seed_offset(self, part: int) -> int:
        """What is added to the seed for a part."""
        return part

    def act(self, views: Records) -> Ints:
        return self._act_by(*self.route(self._checked(views)), None)

    def act_in(self, views: Records, episodes: Ints) -> Ints:
        return self._act_by(*self.route(self._checked(views)), episodes)

    def assess(self, views: Records) -> Assessment:
        keys, views = self.route(self._checked(views))
        candidates = list_candidates(states_of(views))
        probabilities, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        for part, turns in self._shares(keys):
            _, rows = candidates.of_turns(turns)
            _, probabilities[rows], values[rows] = part.assess(take(views, turns))
        return Assessment(candidates, probabilities, values)

    def chances(self, views: Records, draws: int = 1) -> Floats:
        keys, views = self.route(self._checked(views))
        candidates = list_candidates(states_of(views))
        chances = np.empty(len(candidates.moves), dtype=np.float32)
        for part, turns in self._shares(keys):
            chances[candidates.of_turns(turns)[1]] = part.chances(take(views, turns), draws)
        return chances

    def uses_seed(self, players: int) -> bool:
        return any(part.uses_seed(players) for part in self.parts.values())

    def reseed(self, seed: int | None) -> None:
        for key, part in self.parts.items():
            part.reseed(None if seed is None else seed + self.seed_offset(key))

    def close(self) -> None:
        with ExitStack() as stack:
            for part in self.parts.values():
                stack.callback(part.close)

    def _lone_move(self, views: Records) -> int:
        keys, views = self.route(views)
        return self.parts[keys.item()]._lone_move(views)

    def _act_by(self, keys: Ints, views: Records, episodes: Ints | None) -> Ints:
        actions = np.empty(len(views), dtype=np.int64)
        for part, turns in self._shares(keys):
            own = take(views, turns)
            actions[turns] = (
                part.act(own) if episodes is None else part.act_in(own, episodes[turns])
            )
        return actions

    def _checked(self, views: Records) -> Records:
        return as_views(views, to_move=True, house=self.house_rules)

    def _shares(self, keys: Ints) -> Iterator[tuple[Agent, Ints]]:
        for key in np.bincount(keys).nonzero()[0].tolist():
            yield self.parts[key], (keys == key).nonzero()[0]
