"""What two entrants have played: the score, and how each plays."""

# ruff: noqa: RUF009 (`counts` makes a field, not a shared default)

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.search.solver import is_solvable, last_deal_regrets
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import Ints, Records
from shkobba_eval.batches import Turn
from shkobba_eval.scores import Score, Sums, counts
from shkobba_eval.stats.sequential import Verdict


@dataclass(eq=False)
class Habits(Sums):
    """Counts over one team's turns. A choice is a turn with more than one legal action."""

    cuts: Ints = counts(DECK_SIZE)  # by the card that was turned up
    cuts_kept: Ints = counts(DECK_SIZE)
    last_deal_choices: int = 0
    last_deal_mistakes: int = 0
    last_deal_regret: float = 0.0
    moves: int = 0
    seconds: float = 0.0
    choice_seconds: list[float] = field(default_factory=list)  # of choices asked for one by one

    def watch(self, turn: Turn, *, singly: bool) -> None:
        """Add one of this team's turns."""
        self.moves += len(turn.rows)
        self.seconds += turn.seconds
        if singly and _has_choice(turn.views)[0]:
            self.choice_seconds.append(turn.seconds)

        if (at_cut := turn.moves >= KEEP).any():
            cards = turn.views["state"]["cut_card"]
            self.cuts += np.bincount(cards[at_cut], minlength=DECK_SIZE)
            self.cuts_kept += np.bincount(cards[turn.moves == KEEP], minlength=DECK_SIZE)

        if len(solvable := np.flatnonzero(is_solvable(turn.views))):
            choices = solvable[_has_choice(turn.views, solvable)]
            regrets = last_deal_regrets(take(turn.views, choices), turn.actions[choices])
            self.last_deal_choices += len(choices)
            self.last_deal_mistakes += int((regrets > 0).sum())
            self.last_deal_regret += float(regrets.sum())


def _has_choice(views: Records, rows: Ints | None = None) -> NDArray[np.bool_]:
    return list_candidates(states_of(views, rows)).sizes > 1


@dataclass(eq=False)
class Totals(Sums):
    """The sums over some shuffles."""

    score: Score = field(default_factory=Score)
    habits_of_a: Habits = field(default_factory=Habits)
    habits_of_b: Habits = field(default_factory=Habits)

    @property
    def shuffles(self) -> int:
        return self.score.sample.shuffles


@dataclass(frozen=True)
class Pairing:
    """`played` covers the schedule's first shuffles, with no gap.

    An agent's random numbers follow from the chunk that it plays in, and a longer schedule has
    larger chunks. `settled` is the part of `played` in chunks that every longer schedule has too.
    """

    played: Totals = field(default_factory=Totals)
    settled: Totals = field(default_factory=Totals)
    is_seedless: bool = False
    """Whether its games are known to be the same in any chunks."""
    verdict: Verdict | None = None

    @property
    def score(self) -> Score:
        return self.played.score


def games_played(pairings: Iterable[Pairing]) -> int:
    return sum(2 * each.played.shuffles for each in pairings)


def games_to_play(pairings: Iterable[Pairing], shuffles: int) -> int:
    return sum(2 * (shuffles - each.played.shuffles) for each in pairings if not each.verdict)
