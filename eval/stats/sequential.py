"""A sequential test: stop playing as soon as the answer is clear."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf, log
from typing import Self

from shkobba_env.errors import ShkobbaError
from shkobba_eval.stats.intervals import Sample

DEFAULT_MARGIN_GAP = 0.05
DEFAULT_WIN_RATE_GAP = 0.02
DEFAULT_ERROR = 0.05

_FEWEST_SHUFFLES = 32

# Two agents that nearly always play alike show no variance at first. One imagined shuffle that is
# this far from the mean keeps the test from trusting that.
_IMAGINED_MARGIN, _IMAGINED_WIN_RATE = 4.0, 0.5


class Verdict(StrEnum):
    A_STRONGER = "a_stronger"
    B_STRONGER = "b_stronger"
    CLOSE = "close"


@dataclass(frozen=True)
class SequentialTest:
    """Sobel and Wald's three-way test: two SPRTs, of no lead against a lead of `gap` either way.

    The lead is the margin in single rounds, and the win rate less a half in matches. With a chance
    of at most `error` it names one of two equals the stronger, and with at most that chance it
    fails to name an agent that leads by `gap`.
    """

    gap: float | None = None
    error: float = DEFAULT_ERROR

    def __post_init__(self) -> None:
        if self.gap is not None and not 0 < self.gap < inf:
            raise ShkobbaError(f"the sequential test's gap must be above 0, not {self.gap}.")
        if not 0 < self.error < 0.5:
            raise ShkobbaError(
                f"the sequential test's error rate must be above 0 and below 0.5, not {self.error}."
            )

    @classmethod
    def of(cls, test: Self | bool | None, gap: float | None, error: float | None) -> Self | None:
        """The test that some keywords ask for. A gap or an error rate is enough to ask."""
        changes = {key: it for key, it in (("gap", gap), ("error", error)) if it is not None}
        if test or changes:
            return replace(test if isinstance(test, cls) else cls(), **changes)
        return None

    def settled(self, whole_match: bool) -> "SequentialTest":
        """This test, with the gap that it uses for matches or for single rounds."""
        gap = self._gap(whole_match)
        if whole_match and gap >= 0.5:
            raise ShkobbaError(
                f"in matches the sequential test's gap is a share of the wins, such as "
                f"{DEFAULT_WIN_RATE_GAP}, and must be below 0.5, not {gap}."
            )
        return SequentialTest(gap, self.error)

    def verdict(self, sample: Sample, whole_match: bool) -> Verdict | None:
        """The answer, or None while more games are needed."""
        if sample.shuffles < _FEWEST_SHUFFLES:
            return None
        moments = sample.win_moments() if whole_match else sample.margin_moments()
        lead = moments.mean - 0.5 * whole_match
        imagined = _IMAGINED_WIN_RATE if whole_match else _IMAGINED_MARGIN
        variance = (moments.squares + imagined**2) / (moments.size - 1)

        # The log-likelihood ratio of the side that is ahead. The other side's is lower.
        gap = self._gap(whole_match)
        evidence = moments.size * gap * (abs(lead) - gap / 2) / variance
        if evidence >= log(2 / self.error):
            return Verdict.A_STRONGER if lead > 0 else Verdict.B_STRONGER
        return Verdict.CLOSE if evidence <= log(self.error) else None

    def _gap(self, whole_match: bool) -> float:
        return self.gap or (DEFAULT_WIN_RATE_GAP if whole_match else DEFAULT_MARGIN_GAP)
