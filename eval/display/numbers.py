"""Numbers as text, the same wherever they are shown."""

from math import isfinite

from shkobba_eval.stats.intervals import Estimate

MISSING, TOO_FEW = "–", "too few games"

_MOST_EXTRA_DIGITS = 3


def number(value: float, spec: str, *, extra_digits: int = 0) -> str:
    """A number in this format, or a dash if it was not measured. Zero has no sign.

    One that would round to zero gets as many of `extra_digits` more decimals as it needs.
    """
    if not isfinite(value):
        return MISSING
    start, point, end = spec.partition(".")
    for extra in range(extra_digits + 1 if point else 1):
        text = format(value, f"{start}.{int(end[:-1]) + extra}{end[-1]}" if point else spec)
        if set(text) & set("123456789"):
            return text
    return format(0, spec.lstrip("+"))


def interval(estimate: Estimate, spec: str, if_none: str = TOO_FEW) -> str:
    """An end near zero has more decimals, since its sign decides what the interval shows."""
    if not isfinite(estimate.low):
        return if_none
    ends = estimate.low, estimate.high
    return " to ".join(number(end, spec, extra_digits=_MOST_EXTRA_DIGITS) for end in ends)


def plus_minus(estimate: Estimate, spec: str = ".2f") -> str:
    reach = (estimate.high - estimate.low) / 2
    return f"± {reach:{spec}}" if isfinite(reach) else "± ?"


def duration(seconds: float) -> str:
    if not isfinite(seconds):
        return MISSING
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):  # noqa: B007
        if seconds >= size:
            break
    return f"{seconds / size:.{0 if seconds / size >= 10 else 1}f} {unit}"
