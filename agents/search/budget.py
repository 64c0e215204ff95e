"""How much a search may do for one move: a count of worlds or simulations, or a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Annotated, TypeAlias

from pydantic import Field

MAX_COUNT = 1_000_000

Count: TypeAlias = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Milliseconds: TypeAlias = Annotated[float, Field(gt=0, le=3_600_000)]


@dataclass(frozen=True)
class Budget:
    """The search stops at the count or at the time, whichever comes first."""

    count: int
    milliseconds: float | None = None

    @classmethod
    def of(cls, count: int | None, milliseconds: float | None, *, default: int) -> "Budget":
        """The budget for an agent's settings. A time on its own lifts the default count."""
        return cls(count or (MAX_COUNT if milliseconds else default), milliseconds)

    def batches(self, views: int, most: int) -> list[slice]:
        """Slices of the views to search together. By the clock, each is searched alone."""
        size = 1 if self.milliseconds else max(1, most)
        return [slice(start, start + size) for start in range(0, views, size)]

    def growing(self, first: int, most: int) -> Iterator[int]:
        """As `portions`, but each is three times all those before it, or else the rest."""
        if self.milliseconds:
            yield from self.portions(first, most)
            return
        done, portion = 0, first
        while left := self.count - done:
            portion = min(most, left if left < 2 * portion else portion)
            yield portion
            done += portion
            portion = 3 * done

    def portions(self, first: int, most: int = MAX_COUNT) -> Iterator[int]:
        """How much to search next, until the budget is spent. There is always one portion."""
        if self.milliseconds is None:
            for done in range(0, self.count, most):
                yield min(most, self.count - done)
            return
        started, done, portion = perf_counter(), 0, min(first, self.count)
        while portion > 0:
            yield portion
            done += portion
            elapsed = max(perf_counter() - started, 1e-9)
            affordable = int(done * (self.milliseconds / 1000 - elapsed) / elapsed)
            wanted = affordable if affordable < 2 * first else affordable // 2
            portion = min(wanted, most, self.count - done)
