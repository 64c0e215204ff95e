"""Which games are played, and in which batches. Nothing here depends on the machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from shkobba_env.engine.records import Seeds
from shkobba_env.episodes import Episode
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules
from shkobba_eval.display.tables import Line, warning_if_partial
from shkobba_eval.display.wording import other_options

DEFAULT_GAMES, MAX_GAMES = 2000, 10**12

_FIRST_CHUNK, _LARGEST_CHUNK = 8, 1024  # shuffles
_FEWEST_CHUNKS = 16

# The spawn keys of the seed's streams. They keep these shuffles apart from any that a training run
# draws from the same seed.
_SHUFFLES, _AGENTS = 0xDEA1, 0xA6E7


@dataclass(frozen=True)
class Schedule:
    """The games between two sides: each shuffle is played twice, with the sides swapped."""

    rules: Rules
    shuffles: int
    whole_match: bool
    seed: int
    remove_luck: bool = False
    """Whether margins are to be measured less the luck of the cards."""
    endgame: Episode | None = None
    """The endgame that is played in place of whole rounds."""

    @classmethod
    def of(
        cls, game: Rules | Episode, rounds: float | None, matches: float | None, seed: int
    ) -> Self:
        """The schedule for a number of single rounds or of whole matches, which is checked.

        `game` is the rules, or an endgame.
        """
        if (rounds is None) == (matches is None):
            raise ShkobbaError("give a number of rounds or a number of matches, one of the two.")
        unit, games = ("rounds", rounds) if matches is None else ("matches", matches)
        games = int(games) if isinstance(games, float) and games.is_integer() else games
        if not isinstance(games, Integral) or not 2 <= int(games) <= MAX_GAMES or int(games) % 2:
            raise ShkobbaError(
                f"the number of {unit} must be even, since each shuffle is played twice, "
                f"and from 2 to {MAX_GAMES:,}, not {games!r}."
            )
        if not isinstance(seed, Integral) or seed < 0:
            raise ShkobbaError(f"the seed must be a whole number from 0 up, not {seed!r}.")
        rules, endgame = (game.rules, game) if isinstance(game, Episode) else (game, None)
        return cls(rules, int(games) // 2, matches is not None, int(seed), endgame=endgame)

    @cached_property
    def episode(self) -> Episode:
        return self.endgame or Episode("match" if self.whole_match else "round", self.rules)

    @property
    def unit(self) -> str:
        return "matches" if self.whole_match else "rounds"

    def conditions(self, games: int, *more: str) -> str:
        """What was played, in one line."""
        what = "endgames (the fifth deal from one position)" if self.endgame else self.unit
        words = [f"{games:,} {what} on duplicate shuffles", f"{self.rules.players} players"]
        words += [f"to {self.rules.target} points"] * self.whole_match
        words += other_options(self.rules) + ["luck removed from the margins"] * self.remove_luck
        return ", ".join([*words, *more, f"seed {self.seed}"])

    def heading(self, games: int, *more: str) -> Iterator[Line]:
        """A result's first lines, when so many games have been played."""
        yield from warning_if_partial(games, 2 * self.shuffles, self.unit)
        yield Line(self.conditions(games, *more), "faint")

    def to_dict(self, games: int) -> dict[str, Any]:
        """The same as plain data."""
        return {"partial": games < 2 * self.shuffles, "rules": self.rules, "seed": self.seed}

    def units(self) -> str:
        """What a margin and a win are."""
        draws = " A drawn round counts as half a win." * (not self.whole_match)
        pairs = " A shuffle's two games both go to the side with the higher total."
        return f"A margin is in points a round.{pairs if self.endgame else draws}"

    def chunks(self) -> Iterator[range]:
        """The shuffles' numbers in chunks, each of which is played as one batch.

        They start small, so that a slow agent has results early, and grow to where a fast agent
        spends no time in Python. None holds so much of the whole that other cores would idle.
        """
        largest = min(_LARGEST_CHUNK, max(_FIRST_CHUNK, -(-self.shuffles // _FEWEST_CHUNKS)))
        return growing_chunks(self.shuffles, _FIRST_CHUNK, largest, growth=1 / 4)

    def shuffles_shared_with(self, other: Self) -> int:
        """How many of the first shuffles lie in the same chunks in both schedules."""
        fewest = min(self.shuffles, other.shuffles)
        if self.shuffles != other.shuffles:
            for own, theirs in zip(self.chunks(), other.chunks(), strict=False):
                if own != theirs:
                    return own.start
                if len(own) == _LARGEST_CHUNK:  # Only a last chunk can differ from here on.
                    return fewest - (fewest - own.start) % _LARGEST_CHUNK
        return fewest

    def shuffle_seeds(self, chunk: range) -> Seeds:
        """A shuffle's seed depends only on the schedule's seed and the shuffle's number."""
        stream = np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=(_SHUFFLES,)))
        return np.asarray(stream.advance(chunk.start).random_raw(len(chunk)), dtype=np.uint64)

    def agent_seed(self, chunk: range, place: int) -> int:
        """The seed with which the agent in this place, of up to four, starts a chunk."""
        sequence = np.random.SeedSequence(self.seed, spawn_key=(_AGENTS, chunk.start, place))
        return int(sequence.generate_state(1)[0])


def growing_chunks(total: int, smallest: int, largest: int, *, growth: float) -> Iterator[range]:
    """`range(total)` in chunks. Within the bounds, each is `growth` times all those before it."""
    start = 0
    while start < total:
        stop = min(total, start + min(largest, max(smallest, int(start * growth))))
        yield range(start, stop)
        start = stop
