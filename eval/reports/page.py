"""The report's page: one HTML file with no script, and nothing to fetch.

`templates/report.html` lays it out. This file gives it the scales of its plots and colours.
"""

from collections.abc import Callable, Iterable
from math import isfinite, log10

from shkobba_env.formats.notation import faces
from shkobba_eval.reports import wording
from shkobba_eval.reports.rendering import render
from shkobba_eval.tournament.summary import Summary


def page(summary: Summary) -> str:
    standings = summary.standings
    leads = {
        each.name: {key: won - each.points_against[key] for key, won in each.points_for.items()}
        for each in standings
    }
    times = [seconds for each in standings for seconds in (each.seconds_median, each.seconds_p99)]
    log_time = _scale(map(log10, times))
    return render(
        "report.html",
        summary=summary,
        words=wording,
        faces=faces(summary.setup.rules),
        rule_values=vars(summary.setup.rules),
        leads=leads,
        rating_scale=_scale(
            [0, *(end for each in standings for end in vars(each.rating).values())]
        ),
        shkobba_scale=_scale([0, *(each.points_against["shkobbas"] for each in standings)]),
        loss_scale=_scale([0, *(each.last_deal_points_lost for each in standings)]),
        time_scale=lambda seconds: log_time(log10(seconds)),
        margin_tint=_tint(pairing.margin.mean for pairing in summary.pairings),
        lead_tint=_tint(lead for each in leads.values() for lead in each.values()),
        share_tint=_tint([1]),
    )


def _scale(values: Iterable[float]) -> Callable[[float], float]:
    """A function that places a value from 0, for the least of these, to 1, for the greatest."""
    finite = list(filter(isfinite, values)) or [0.0]
    least, span = min(finite), max(finite) - min(finite) or 1.0
    return lambda value: min(1.0, max(0.0, (value - least) / span))


def _tint(values: Iterable[float]) -> Callable[[float], str]:
    """A function that gives a cell's background. Even the widest of these leaves it readable."""
    widest = max(map(abs, values))

    def background(value: float) -> str:
        strength = 0.6 * (abs(value) / widest) ** 0.7 if widest and isfinite(value) else 0
        colour = "--gain" if value > 0 else "--loss"
        return f"background:color-mix(in srgb,var({colour}) {strength:.0%},var(--paper))"

    return background
