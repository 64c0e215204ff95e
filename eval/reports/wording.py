"""Results in words, the same in the terminal and in the report."""

from math import isfinite

from shkobba_env.formats.notation import faces
from shkobba_env.rules import Rules, changed_options
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.sequential import Verdict
from shkobba_eval.tournament.summary import PairingResult, Summary

MISSING = "–"

_SMALLEST_LEADS = {"rounds": 0.02, "matches": 0.01}
"""A measured lead below this is too close to zero to plan a longer run by."""
_POWER = (1.96 + 0.84) / 1.96
"""A lead of this many half-intervals comes out clear four times in five."""

CATEGORY_NAMES = {
    "karta": "karta",
    "dinari": "dinari",
    "hayya": "sab'a l-hayya",
    "barmila": "barmila",
    "shkobbas": "shkobbas",
    "ten_diamonds": "ten diamonds",
}


def number(value: float, spec: str) -> str:
    """A number in this format, never as -0.00, and as a dash if it was not measured."""
    return format(value, spec.replace(".", "z.")) if isfinite(value) else MISSING


def interval(estimate: Estimate, spec: str) -> str:
    if not isfinite(estimate.low):
        return "too few games"
    return f"{number(estimate.low, spec)} to {number(estimate.high, spec)}"


def cells(estimate: Estimate, spec: str = "+.3f") -> tuple[str, str]:
    """A table's cells for a mean and its interval."""
    return number(estimate.mean, spec), interval(estimate, spec)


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


def conditions(summary: Summary) -> str:
    """What was played, in one line."""
    rules = summary.setup.rules
    target = [f"to {rules.target} points"] if summary.unit == "matches" else []
    played = f"{summary.games:,} {summary.unit} on duplicate shuffles"
    options = other_options(rules) + ["luck removed from the margins"] * summary.setup.remove_luck
    return ", ".join(
        [played, f"{rules.players} players", *target, *options, f"seed {summary.setup.seed}"]
    )


def other_options(rules: Rules) -> list[str]:
    """The changed rules besides the players and the target, as `--rule` takes them."""
    changed = changed_options(rules).items()
    return [f"{key}={value}".lower() for key, value in changed if key not in ("players", "target")]


def cut_cards(rules: Rules) -> dict[str, list[str]]:
    """The headings for the diamonds, and for the cards of the other suits."""
    return {"diamonds": [f"{face}♦" for face in faces(rules)], "plain": list(faces(rules))}


def units(summary: Summary) -> str:
    draws = " A drawn round counts as half a win." if summary.unit == "rounds" else ""
    return f"A margin is in points a round.{draws}"


def headline(summary: Summary) -> str:
    """The first entrant's lead over the second, judged by their own games against each other.

    Their ratings' intervals may overlap although that paired difference is clear.
    """
    if len(summary.standings) == 2:
        return conclusion(summary.pairings[0], summary)
    first, second = summary.standings[:2]
    lead = round(first.rating.mean) - round(second.rating.mean)  # As the table shows them.
    opening = f"{first.name} ranks first, {lead} Elo above {second.name}"
    if summary.between(first.name, second.name) is None:
        return f"{opening}, but the two have not met."
    return {
        1: f"{opening}, and is the stronger head to head.",
        0: f"{opening}, but head to head there is no clear difference.",
        -1: f"{opening}, but is the weaker head to head.",
    }[summary.clear_lead(first.name, second.name)]


def how_to_settle(summary: Summary) -> str:
    """If the first two show no clear difference, about how many games would. Otherwise empty."""
    a, b = (each.name for each in summary.standings[:2])
    if summary.setup.sprt or (lead := summary.lead(a, b)) is None or lead.side_of(0):
        return ""
    games = next(each.games for each in summary.pairings if {each.a, each.b} == {a, b})
    gap, reach = max(abs(lead.mean), _SMALLEST_LEADS[summary.unit]), (lead.high - lead.low) / 2
    if games < 20 or not reach:  # There is no spread to go by.
        return ""
    needed = int(float(f"{max(100, 2 * games, games * (_POWER * reach / gap) ** 2):.2g}")) // 2 * 2
    size = (
        f"{gap:.2f} points a round" if summary.unit == "rounds" else f"{0.5 + gap:.1%} of the wins"
    )
    return f"About {needed:,} {summary.unit} would settle a lead of {size}."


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
    return {
        1: f"{a} is stronger than {b}.",
        0: f"These {summary.unit} show no clear difference between {a} and {b}.",
        -1: f"{b} is stronger than {a}.",
    }[summary.clear_lead(a, b)]
