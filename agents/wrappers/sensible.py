"""Common sense on top of a network, a search or the solver: prizes, and the end of a match.

A network that plays for the match learns next to nothing where the match is as good as decided,
since all its moves are then paid alike. Its policy there is careless, and its critic strays past
what a won match pays. So it is asked again, for the round, and the match only rules moves out.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, take
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MARGIN_SHARE, ROUND_ONLY, Doubles, Goal, MatchOdds, stakes_at
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.prizes import outshines, reaches_target, wins_outright
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.moves import MAX_LEGAL_ACTIONS
from shkobba_env.engine.records import Floats, Ints, Records, Seeds, State, record
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS

CLEARLY_BETTER = 0.15
"""How many points more a move must be worth than a prize, to be played in its place."""

DECIDED = 0.9
"""A match is as good as decided when one side has this chance of winning it."""

RISK = 0.03
"""A move risks the match if its chance of winning is this far below the best move's."""

ROUNDING = 1e-4
"""Exact values that are this close are equal."""

Stakes: TypeAlias = tuple[float, float]
"""One turn's `MatchOdds.stakes`."""

_NO_ODDS = np.zeros((0, 0, 0))
_SIFTING = record(
    ("allowed", np.uint8, MAX_LEGAL_ACTIONS),  # by the match
    ("kept", np.uint8, MAX_LEGAL_ACTIONS),  # and by the prizes too
)
Sifting: TypeAlias = Any


class PrizeTakingPolicy(PolicyAgent):
    """Takes prizes and winning points, and plays for the round once the match is decided.

    The model plays, unless an `agent` is given that plays by it, such as a search.
    """

    def __init__(
        self, model: Model, goal: Goal | None = None, agent: SearchAgent | None = None
    ) -> None:
        super().__init__(model, goal=goal)
        self.agent = agent

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        if self.odds is None or not self.sees_match:
            return _sifted(views, self._ask(views, seeds), None)
        opinion, decided = super().search(views, seeds), np.empty(len(views), dtype=np.bool_)
        critic_values, odds = opinion.values.copy(), _tables_of(self.odds)
        marked = _mark_decided(views, opinion.candidates.starts, critic_values, *odds, decided)
        if marked or self.agent:
            self._ask_again(views, seeds, decided, opinion)
        return _sifted(views, opinion, self.odds, critic_values)

    def uses_seed(self, players: int) -> bool:
        return super().uses_seed(players) or bool(self.agent and self.agent.uses_seed(players))

    def _ask(self, views: Records, seeds: Seeds) -> Assessment:
        return self.agent.search(views, seeds) if self.agent else super().search(views, seeds)

    def _ask_again(
        self, views: Records, seeds: Seeds, decided: NDArray[np.bool_], opinion: Assessment
    ) -> None:
        """Overwrite the network's opinion with the agent's: for the round, where `decided`."""
        turns = np.flatnonzero(decided | (self.agent is not None))
        asked = take(views, turns)
        asked["state"]["rules"]["target"][decided[turns]] = ROUND_ONLY
        rows = opinion.candidates.of_turns(turns)[1] if len(turns) < len(views) else slice(None)
        opinion.probabilities[rows], opinion.values[rows] = self._ask(asked, seeds[turns])[1:]


class PrizeTakingSolver(Solver):
    """The solver, taking prizes and winning points. With two players they only break its ties."""

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        return _sifted(views, super().search(views, seeds), self._odds, solved=True)


def _tables_of(odds: MatchOdds | None) -> tuple[Doubles, Doubles]:
    return (odds.chances, odds.point_values) if odds else (_NO_ODDS, _NO_ODDS)


def _sifted(
    views: Records,
    opinion: Assessment,
    odds: MatchOdds | None,
    critic_values: Floats | None = None,
    solved: bool = False,
) -> Assessment:
    """The opinion, changed in place. `critic_values` are the network's, for the match."""
    candidates, probabilities, values = opinion
    critic_values = values if critic_values is None else critic_values
    _sift(views, *candidates, critic_values, *_tables_of(odds), solved, probabilities, values)
    return opinion


@kernel
def _mark_decided(
    views: Records,
    starts: Ints,
    values: Floats,
    chances: Doubles,
    point_values: Doubles,
    decided: NDArray[np.bool_],
) -> int:
    """Mark the turns whose match is decided, and count them."""
    marked = 0
    for turn in range(len(views)):
        stakes = stakes_at(views[turn].state, chances, point_values)
        decided[turn] = _is_decided(values[starts[turn] : starts[turn + 1]], stakes)
        marked += decided[turn]
    return marked


@kernel
def _sift(
    views: Records,
    starts: Ints,
    moves: Ints,
    critic_values: Floats,
    chances: Doubles,
    point_values: Doubles,
    solved: bool,
    probabilities: Floats,
    values: Floats,
) -> None:
    """Rule moves out. The solver's values stay as they are, and its best move that is left wins."""
    sifting, for_match = local(_SIFTING), len(chances) > 0
    for turn in range(len(views)):
        state, rows = views[turn].state, slice(starts[turn], starts[turn + 1])
        margin, decided, stakes, for_chances = CLEARLY_BETTER, False, (0.0, 0.0), values[rows]
        if for_match:
            stakes = stakes_at(state, chances, point_values)
            decided = _is_decided(critic_values[rows], stakes)
            for_chances = critic_values[rows] if decided else values[rows]
        _allow(state, moves[rows], for_chances, stakes, decided and not solved, sifting)
        is_won = _allow_only_outright_wins(state, moves[rows], sifting)
        if solved and state.rules.players == 2:
            margin = ROUNDING
        elif solved and decided:
            margin *= MARGIN_SHARE
        _keep_prizes(state, moves[rows], values[rows], margin, sifting)
        _share_among_kept(sifting, values[rows], solved, probabilities[rows])
        if for_match and not solved:
            _bound(sifting, for_chances, stakes, decided, values[rows])
        for row in range(starts[turn], starts[turn + 1]):
            if is_won and not solved and sifting.allowed[row - starts[turn]]:
                values[row] = (1 - stakes[0]) / stakes[1] if for_match else TEN_DIAMONDS_POINTS


@compiled
def _chance(value: float, stakes: Stakes) -> float:
    return min(1.0, max(0.0, stakes[0] + value * stakes[1]))


@compiled
def _best_chance(values: Floats, stakes: Stakes) -> float:
    best = 0.0
    for row in range(len(values)):
        best = max(best, _chance(values[row], stakes))
    return best


@compiled
def _is_decided(values: Floats, stakes: Stakes) -> bool:
    best = _best_chance(values, stakes)
    return best >= DECIDED or best <= 1 - DECIDED


@compiled
def _allow(
    state: State, moves: Ints, values: Floats, stakes: Stakes, only_safe: bool, sifting: Sifting
) -> None:
    """Allow only the safe moves that reach the target, if any do.

    When playing for the round, no move reaches the target.
    """
    enough, can_win = _best_chance(values, stakes) - RISK, False
    for row in range(len(moves)):
        is_safe = _chance(values[row], stakes) >= enough
        wins = is_safe and stakes[1] > 0 and reaches_target(state, moves[row])
        if wins and not can_win:
            can_win = True
            for earlier in range(row):
                sifting.allowed[earlier] = False
        sifting.allowed[row] = wins if can_win else is_safe or not only_safe


@compiled
def _allow_only_outright_wins(state: State, moves: Ints, sifting: Sifting) -> bool:
    """Say whether there are any. Ten diamonds are too rare for a network to learn their worth."""
    is_won = False
    for row in range(len(moves)):
        is_won |= wins_outright(state, moves[row])
    for row in range(len(moves)):
        sifting.allowed[row] = wins_outright(state, moves[row]) if is_won else sifting.allowed[row]
    return is_won


@compiled
def _keep_prizes(
    state: State, moves: Ints, values: Floats, margin: float, sifting: Sifting
) -> None:
    """Keep the allowed moves, but for those that pass up a prize and gain at most the margin."""
    for row in range(len(moves)):
        sifting.kept[row] = sifting.allowed[row]
        for prize in range(len(moves)):
            is_near = sifting.allowed[prize] > 0 and values[row] <= values[prize] + margin
            if is_near and outshines(state, moves[prize], moves[row]):
                sifting.kept[row] = False


@compiled
def _share_among_kept(
    sifting: Sifting, values: Floats, by_value: bool, probabilities: Floats
) -> None:
    """A search may have given the kept moves no probability at all, and then values decide too."""
    total, best = 0.0, -1
    for row in range(len(values)):
        if sifting.kept[row]:
            total += probabilities[row]
            best = row if best < 0 or values[row] > values[best] else best
    for row in range(len(values)):
        if by_value or total == 0:
            probabilities[row] = row == best
        else:
            probabilities[row] = sifting.kept[row] * probabilities[row] / total


@compiled
def _bound(
    sifting: Sifting, for_chances: Floats, stakes: Stakes, decided: bool, values: Floats
) -> None:
    """Turn the values into the match's, between a loss and a win.

    The critic cannot tell a decided match's safe moves apart, so there the points rank them.
    """
    best_chance, most_points = _best_chance(for_chances, stakes), -np.inf
    for row in range(len(values)):
        most_points = max(most_points, values[row]) if sifting.allowed[row] else most_points
    for row in range(len(values)):
        is_best = decided and sifting.allowed[row] > 0
        chance = best_chance if is_best else _chance(for_chances[row], stakes)
        behind = decided * min(0.0, values[row] - most_points)
        values[row] = (chance - stakes[0]) / stakes[1] + MARGIN_SHARE * behind
