"""The levels' search in the fifth deal: the best reply to the network's policy, on exact values.

It tries the hands that the other seat may hold, each as likely as the policy makes the moves seen.
The other seat then plays by the policy, and this seat plays its best for what it will know. The
deal's end is valued exactly, so the critic only says which moves to try. Nothing is random.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates, list_candidates, starts_of, take
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Doubles, Goal
from shkobba_agents.search.beliefs import Worlds, weighed_by_policy
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.distinct import judge_distinct
from shkobba_agents.search.guided import GuidedSearch, Roots
from shkobba_agents.search.race import pairs_to_try
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.endgame.hands import HANDS, list_hands
from shkobba_env.engine.clues import note_move
from shkobba_env.engine.compiler import assign, kernel, local
from shkobba_env.engine.records import STATE, Floats, Ints, Records
from shkobba_env.engine.rounds import hand_size, play_card
from shkobba_env.engine.views import unseen_by

SOFTENING = 3.0
"""The temperature of the policy that the other seat is taken to play by."""

LEAST_HAND, LEAST_REPLY, LEAST_MOVE = 0.02, 0.3, 0.003
"""The other seat's hands, its replies and this seat's moves are left out below these shares of the
likeliest one's chance, each to the power `breadth`. Without one, the power is 1 for the other seat,
and no move of this seat is left out for being unlikely."""

FEW_CARDS = 3
"""With so few cards left in the hands, every move is tried."""

TIE_BREAK = 0.001
"""The search's anchor. It is so small that the policy decides only between equal values."""

MOST_ON_TABLE = 9
"""On a more crowded table, which play hardly ever makes, the search would take seconds."""

_MOST_WORLDS = 84  # Three cards of the nine that are unseen.


class _Lines(NamedTuple):
    """Worlds in the middle of being played out. Each array has one row for each."""

    states: Records
    histories: Records | None
    seats: Ints  # that search
    groups: Ints  # The searching seat cannot tell apart the lines of one group,
    weights: Floats  # but knows how likely each is.

    def at(self, rows: Ints) -> "_Lines":
        histories = None if self.histories is None else take(self.histories, rows)
        states = take(self.states, rows)
        return _Lines(states, histories, self.seats[rows], self.groups[rows], self.weights[rows])


class ReplySearch(GuidedSearch):
    """For the fifth deal of two players only."""

    def __init__(
        self, model: Model, goal: Goal | None, within: float | None, breadth: float | None
    ) -> None:
        super().__init__(model, Budget(_MOST_WORLDS), TIE_BREAK, goal, within)
        self._breadth = breadth

    def evaluate(self, roots: Roots) -> tuple[Floats, Floats]:
        candidates, turn_of, state = roots.candidates, roots.candidates.turns, roots.views["state"]
        tried = self.close_calls(roots)
        if self._breadth is not None:
            policy = candidates.softmax(roots.logits / np.float32(SOFTENING))
            tried &= self._is_likely(candidates.starts, policy, LEAST_MOVE)
        tried |= (state["in_hands"] <= FEW_CARDS)[turn_of]
        has_rival = np.bincount(turn_of, tried) > 1
        values = np.full(len(tried), np.nan)
        is_simple = np.bitwise_count(state["table"]) <= MOST_ON_TABLE
        if len(turns := np.flatnonzero(has_rival & is_simple)):
            worlds = self._beliefs(take(roots.views, turns))
            numbers, rows = pairs_to_try(candidates, turns, worlds, tried)
            states, weights = take(worlds.states, numbers), worlds.weights[numbers]
            histories, seats = roots.histories_of(turn_of[rows]), states["turn"].astype(np.int64)
            lines = _Lines(states, histories, seats, rows, weights)
            sums = np.bincount(rows, weights * self._after(lines, candidates.moves[rows]))
            values[rows] = sums[rows] / np.bincount(rows, weights)[rows]
        gains = values - values[roots.usual][turn_of]
        return roots.filled_in(values), roots.gains_for_policy(gains)

    def uses_seed(self, players: int) -> bool:
        return self.temperature is not None

    def _beliefs(self, views: Records) -> Worlds:
        states = np.empty(len(views) * _MOST_WORLDS, dtype=STATE)
        priors, sizes = np.empty(len(states), np.float32), np.empty(len(views), np.int64)
        size = _list_worlds(views, states, priors, sizes)
        every = Worlds(starts_of(sizes), states[:size], priors[:size])
        worlds = weighed_by_policy(views, every, self.model, SOFTENING)
        is_likely = self._is_likely(worlds.starts, worlds.weights / every.weights, LEAST_HAND)
        return worlds.only(worlds.weights * is_likely)

    def _after(self, lines: _Lines, moves: Ints) -> Doubles:
        """The searching seat's value of a move in each line. The lines are used up."""
        states, values = lines.states, np.empty(len(moves))
        _play(states, moves)
        if (histories := lines.histories) is not None:
            histories["moves"][np.arange(len(moves)), histories["size"]] = moves
            histories["size"] += 1
        is_over = (states["in_hands"] == 0) | states["round_over"]
        if len(over := np.flatnonzero(is_over)):
            signs = 1 - 2 * lines.seats[over]
            values[over] = signs * values_at_ends(take(states, over), self.odds)
        if len(live := np.flatnonzero(~is_over)):
            values[live] = self._values(lines.at(live))
        return values

    def _values(self, lines: _Lines) -> Doubles:
        """The other seat follows the policy, but with its last card takes what is best for it."""
        candidates, is_own = list_candidates(lines.states), lines.states["turn"] == lines.seats
        by_policy = ~is_own & (lines.states["in_hands"] > 2)
        chances = np.ones(len(candidates.moves), dtype=np.float32)
        if len(asked := np.flatnonzero(by_policy & (candidates.sizes > 1))):
            chances[candidates.of_turns(asked)[1]] = self._policy(lines.at(asked))

        rows = np.flatnonzero(chances)
        tried = Candidates(rows.searchsorted(candidates.starts), candidates.moves[rows])
        turns = tried.turns
        seen = lines.groups[turns] * NUM_ACTIONS + candidates.actions(rows)
        groups = np.unique(seen, return_inverse=True)[1]
        weights = lines.weights[turns] * chances[rows]
        values = self._after(lines.at(turns)._replace(groups=groups, weights=weights), tried.moves)

        merits = np.where(is_own[turns], np.bincount(groups, weights * values)[groups], -values)
        best = values[tried.best(merits.astype(np.float32))]
        return np.where(by_policy, np.bincount(turns, chances[rows] * values), best)

    def _policy(self, lines: _Lines) -> Floats:
        candidates, logits, _ = judge_distinct(self.model, lines.states, lines.histories)
        policy = candidates.softmax(logits / np.float32(SOFTENING))
        policy *= self._is_likely(candidates.starts, policy, LEAST_REPLY)
        return policy / candidates.total(policy)[candidates.turns]

    def _is_likely(self, starts: Ints, chances: Floats, least: float) -> NDArray[np.bool_]:
        likeliest = np.maximum.reduceat(chances, starts[:-1]).repeat(np.diff(starts))
        return chances >= least ** (1 if self._breadth is None else self._breadth) * likeliest


@kernel
def _list_worlds(views: Records, states: Records, priors: Floats, sizes: Ints) -> int:
    hands, size = local(HANDS), 0
    for index in range(len(views)):
        state, seat = views[index].state, views[index].seat
        list_hands(unseen_by(state, seat), hand_size(state, 1 - seat), hands)
        sizes[index] = hands.size
        for number in range(hands.size):
            assign(states[size], state)
            states[size].hands[1 - seat], priors[size] = hands.cards[number], hands.chances[number]
            size += 1
    return size


@kernel
def _play(states: Records, moves: Ints) -> None:
    for row in range(len(states)):
        note_move(states[row], moves[row])
        play_card(states[row], moves[row])
