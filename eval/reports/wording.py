"""Results in words, the same in the terminal and in the report."""

from math import isfinite

from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.sequential import Verdict
from shkobba_eval.tournament.summary import PairingResult, Summary

MISSING = "–"

CATEGORY_NAMES = {
    "karta": "karta",
    "dinari": "dinari",
    "hayya": "sab'a l-hayya",
    "barmila": "barmila",
    "shkobbas": "shkobbas",
    "ten_diamonds": "ten diamonds",
}


def number(value: float, spec: str) -> str:
    return format(value, spec.replace(".", "z.")) if isfinite(value) else MISSING


def interval(estimate: Estimate, spec: str) -> str:
    if not isfinite(estimate.low):
        return "too few deals"
    return f"{number(estimate.low, spec)} to {number(estimate.high, spec)}"


def plus_minus(margin: Estimate) -> str:
    reach = margin.high - margin.mean
    return f"± {reach:.2f}" if isfinite(reach) else "± ?"


def duration(seconds: float) -> str:
    if not isfinite(seconds):
        return MISSING
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):  # noqa: B007
        if seconds >= size:
            break
    return f"{seconds / size:.{0 if seconds / size >= 10 else 1}f} {unit}"


def conditions(summary: Summary) -> str:
    """What was played, in one line."""
    rules = summary.setup.rules
    switches = [f"{name}=false" for name, value in vars(rules).items() if value is False]
    target = [f"to {rules.target} points"] if summary.unit == "matches" else []
    played = f"{summary.games:,} {summary.unit} on duplicate deals"
    return ", ".join(
        [played, f"{rules.players} players", *target, *switches, f"seed {summary.setup.seed}"]
    )


def conclusion(pairing: PairingResult, summary: Summary) -> str:
    """Who is stronger: by the sequential test if there is one, else by the 95% interval."""
    a, b, by_wins = pairing.a, pairing.b, summary.unit == "matches"
    if sprt := summary.setup.sprt:
        gap = f"{sprt.gap:g} {'in win rate' if by_wins else 'points a round'}"
        return {
            Verdict.A_STRONGER: f"{a} is stronger than {b}",
            Verdict.B_STRONGER: f"{b} is stronger than {a}",
            Verdict.CLOSE: f"{a} and {b} are within {gap}",
            None: f"{a} against {b} is undecided",
        }[pairing.verdict] + f" (sequential test, {pairing.games:,} {summary.unit})."
    estimate, level = (pairing.win_rate, 0.5) if by_wins else (pairing.margin, 0.0)
    if estimate.low <= level <= estimate.high:
        return f"These {summary.unit} show no clear difference between {a} and {b}."
    return f"{a} is stronger than {b}." if estimate.mean > level else f"{b} is stronger than {a}."
