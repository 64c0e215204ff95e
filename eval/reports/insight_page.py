"""The page of an agent's insights: Markdown and its pictures."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from shkobba_env.engine.cards import VALUES
from shkobba_env.formats.notation import SUIT_SYMBOLS, faces
from shkobba_eval.reports.insights import Insights
from shkobba_eval.reports.rendering import render
from shkobba_eval.reports.wording import CATEGORY_NAMES, other_options

FEWEST_ROUNDS = 100
"""A score that began fewer rounds than this is left blank."""

_Z95 = 1.96
_BLUE, _RED = "#2166ac", "#b2182b"


def page_files(insights: Insights, agent: str, seed: int) -> dict[str, bytes]:
    """The page and its pictures, by file name."""
    seat, spread = _estimate(insights.starter_leads()["points"])
    rules = insights.rules
    text = render(
        "insights.md",
        agent=agent,
        insights=insights,
        rules=rules,
        options=other_options(rules),
        seed=seed,
        seat=seat,
        spread=spread,
        fewest=FEWEST_ROUNDS,
    )
    figures = ({"cut.png": _cut} if rules.cut else {}) | {"seat.png": _seat, "odds.png": _odds}
    pictures = {name: _png(draw(insights)) for name, draw in figures.items()}
    return {"README.md": text.encode(errors="replace"), **pictures}


def _estimate(sample: NDArray[np.int64]) -> tuple[float, float]:
    """The mean, and how far its 95% interval reaches on each side."""
    return float(sample.mean()), float(_Z95 * sample.std(ddof=1) / np.sqrt(len(sample)))


def _cut(insights: Insights) -> Figure:
    figure, axes = _canvas(7, 3.1, "Cut cards kept (%)")
    _heat_map(axes, insights.keep_shares().T, "Blues")
    axes.set_xticks(range(VALUES), list(faces(insights.rules)))
    axes.set_yticks(range(len(SUIT_SYMBOLS)), list(SUIT_SYMBOLS), fontsize=15)
    for label in axes.get_yticklabels()[:2]:
        label.set_color(_RED)
    return figure


def _seat(insights: Insights) -> Figure:
    figure, axes = _canvas(7, 3.1, "The starter's lead, in points a round")
    leads = insights.starter_leads()
    means, spreads = zip(*map(_estimate, leads.values()), strict=True)
    names = [CATEGORY_NAMES.get(name, name) if name != "points" else "in all" for name in leads]
    colours = [_BLUE if mean > 0 else _RED for mean in means]
    bars = axes.barh(names, means, xerr=spreads, color=colours, capsize=3)
    axes.bar_label(bars, fmt="{:+.2f}", padding=4)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.use_sticky_edges = False
    axes.margins(x=0.2)
    return figure


def _odds(insights: Insights) -> Figure:
    target = insights.rules.target
    side = max(6, 0.4 * target)
    figure, axes = _canvas(side, side, "The starter's chance of winning the match (%)")
    _heat_map(axes, insights.winning_shares(FEWEST_ROUNDS), "RdBu")
    axes.invert_yaxis()
    axes.set(xticks=range(target), yticks=range(target))
    axes.set(xlabel="the other side's score", ylabel="the starter's score")
    return figure


def _canvas(width: float, height: float, title: str) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_title(title, loc="left", fontweight="bold")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure, axes


def _heat_map(axes: Axes, shares: NDArray[np.float64], colours: str) -> None:
    image = axes.imshow(shares, cmap=colours, vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        if not np.isnan(share):
            ink = "white" if sum(image.cmap(share)[:3]) < 1.5 else "black"
            axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)


def _png(figure: Figure) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None})
    return buffer.getvalue()
