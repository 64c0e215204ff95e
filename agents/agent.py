"""The one interface of every agent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from shkobba_agents.candidates import Assessment, Candidates, list_candidates, states_of, take
from shkobba_agents.listed import listed_move
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats, Ints, Records, Seeds
from shkobba_env.errors import IllegalMoveError
from shkobba_env.formats.legality import why_not_action
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import read_view
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import action_array
from shkobba_env.rules import Rules


class Agent(ABC):
    """Chooses moves from what one seat may know.

    A subclass implements `act`. Duels, leagues and environments call it on whole batches.
    """

    house_rules: Rules | None = None
    """An export has them. They hold where a plain view names none."""

    fingerprint: str | None = None
    """What stored results know it by, if its code and attributes are not to decide that."""

    def __init__(self, seed: int | None = None) -> None:
        self.reseed(seed)

    @abstractmethod
    def act(self, views: Records) -> Ints:
        """One legal action for each view record, `(views,)`. In each, the seat is to move.

        Our own agents also take one record, or plain views, and check what they are given.
        """

    def act_in(self, views: Records, episodes: Ints) -> Ints:
        """`act`, given a number for each view's episode. A mixture draws its members by those."""
        return self.act(views)

    def assess(self, views: Records) -> Assessment:
        """The probability and the value of every legal move. By default, just what `act` plays."""
        views = as_views(views, to_move=True)
        candidates = list_candidates(states_of(views))
        probabilities = np.zeros(len(candidates.moves), dtype=np.float32)
        probabilities[rows_played(self, views, candidates)] = 1
        return Assessment(candidates, probabilities, np.full_like(probabilities, np.nan))

    def chances(self, views: Records, draws: int = 1) -> Floats:
        """How likely `act` is to play each legal move, in the rows of `list_candidates`.

        A mixed policy overrides this. By default, the agent acts `draws` times.
        """
        views = as_views(views, to_move=True)
        candidates = list_candidates(states_of(views))
        played = [rows_played(self, views, candidates) for _ in range(draws)]
        return (np.bincount(np.ravel(played), None, len(candidates.moves)) / draws).astype("f4")

    def choose(self, view: Mapping[str, Any]) -> Move:
        """The move for one view, given as plain data. It is one of the view's `legal` moves."""
        views = read_turn(view, self.house_rules)
        return Move.from_code(listed_move(self._lone_move(views), view, views, self.assess))

    def uses_seed(self, players: int) -> bool:
        """False only if the agent is sure to make no random choice with this many players."""
        return True

    def reseed(self, seed: int | None) -> None:
        """Start the agent's random choices afresh."""
        self._generator = np.random.default_rng(seed)

    def close(self) -> None:  # noqa: B027
        """Release what the agent holds, such as another process."""

    def _lone_move(self, views: Records) -> int:
        """The move of `act`, for a batch of one checked view. A subclass may know a shorter way."""
        candidates = list_candidates(states_of(views))
        return candidates.moves[rows_played(self, views, candidates)[0]]

    def _seeds(self, views: Records) -> Seeds:
        """Draw one seed a view, so that a batch plays as its views would one after another."""
        return draw_seeds(self._generator, len(views))


class SearchAgent(Agent):
    """An agent that weighs every legal move and plays the likeliest. It skips forced moves."""

    temperature: float | None = None
    """If set, the move is drawn from the probabilities, each to the power 1 / temperature."""

    @abstractmethod
    def search(self, views: Records, seeds: Seeds) -> Assessment:
        """Weigh the moves of each view, with no other randomness than the view's seed."""

    def assess(self, views: Records) -> Assessment:
        views = as_views(views, to_move=True)
        return self._tempered(self.search(views, self._seeds(views)))

    def act(self, views: Records) -> Ints:
        views = as_views(views, to_move=True)
        seeds = self._seeds(views)
        candidates = list_candidates(states_of(views))
        rows = candidates.starts[:-1].copy()
        if len(open_turns := (candidates.sizes > 1).nonzero()[0]):
            rows[open_turns] += self._choices(take(views, open_turns), seeds[open_turns])
        return candidates.actions(rows)

    def chances(self, views: Records, draws: int = 1) -> Floats:
        if self.temperature is None:
            return super().chances(views, draws)
        return self.assess(views).probabilities

    def _lone_move(self, views: Records) -> int:
        seeds, moves = self._seeds(views), list_candidates(states_of(views)).moves
        return moves[self._choices(views, seeds)[0] if len(moves) > 1 else 0]

    def _choices(self, views: Records, seeds: Seeds) -> Ints:
        """For each view, the place of the move to play among its candidates."""
        candidates, probabilities, _ = self._tempered(self.search(views, seeds))
        if self.temperature is None:
            return candidates.best(probabilities) - candidates.starts[:-1]
        # The search may have drawn from the seeds themselves.
        return candidates.sample(probabilities, ~seeds) - candidates.starts[:-1]

    def _tempered(self, found: Assessment) -> Assessment:
        if self.temperature is None or self.temperature == 1:
            return found
        with np.errstate(divide="ignore"):  # A move that was ruled out stays so.
            logits = np.log(found.probabilities)
        logits /= self.temperature
        return found._replace(probabilities=found.candidates.softmax(logits))


def read_turn(view: Mapping[str, Any], house: Rules | None = None) -> Records:
    """A batch of one view record, from the view of a seat that is to move."""
    is_record = isinstance(view, np.void | np.ndarray) and view.size == 1
    return as_views(view if is_record else read_view(view, house), to_move=True)


def rows_played(agent: Agent, views: Records, candidates: Candidates) -> Ints:
    """For each view, the row of the candidate that the agent plays. An illegal action raises."""
    actions, name = action_array(agent.act(views)), type(agent).__name__
    if actions.shape != views.shape or actions.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"{name}.act must return one whole number for each view: for {len(views)}, the shape "
            f"{views.shape}, not {actions.dtype} of shape {actions.shape}."
        )
    rows = candidates.rows_of_actions(actions)
    if len(rows) < len(views):
        turn = np.setdiff1d(np.arange(len(views)), candidates.turns[rows])[0]
        reason = why_not_action(views[turn]["state"], int(actions[turn]))
        raise IllegalMoveError(f"{name}.act broke the rules: {reason}")
    return rows
