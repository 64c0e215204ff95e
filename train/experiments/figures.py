"""A comparison's figures, each as wide as a paper's column, and legible in black and white."""

import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import compress, product
from math import inf, isfinite, isnan, nan
from typing import Any, NamedTuple, TypeAlias

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from shkobba_eval.stats.intervals import Estimate
from shkobba_train.experiments.findings import Findings, Group
from shkobba_train.experiments.seeds import mean_of
from shkobba_train.experiments.wording import compact

_Curve: TypeAlias = Sequence[tuple[float, Estimate]]
_MOVES = "Moves of training"

# Okabe and Ito's colours, which all eyes tell apart, each with a dash and a marker of its own.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_DASHES = ((), (4, 1.5), (1, 1), (5, 1.2, 1, 1.2)) * 2
_MARKERS = "os^Dv<>P"
MOST_DRAWN = len(_COLOURS)

_WIDTH, _HEIGHT, _LINE = 3.4, 2.3, 0.135  # inches; the last is a line of small text
_MOST_MARKED = 25  # points on a curve
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_STYLE: Any = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "text.parse_math": False,  # A setting's value is text, whatever it holds.
    "text.usetex": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}


class Drawing(NamedTuple):
    svg: str
    pdf: bytes


def drawings(comparison: Findings) -> dict[str, Drawing]:
    """By the stem of its files, each figure that there is something to draw in."""
    made = {}
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently|constrained_layout")
        for name, figure in _figures(comparison):
            svg, pdf = BytesIO(), BytesIO()
            with rc_context({"svg.hashsalt": name}):  # The same data gives the same file.
                figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date")))
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
            made[name] = Drawing(svg.getvalue().decode(), pdf.getvalue())
    return made


def drawn_groups(comparison: Findings) -> list[Group]:
    """All the groups, or if they are too many to tell apart, the baseline and the best."""
    baseline, *others = comparison.groups
    others.sort(key=lambda group: inf if isnan(group.margin.mean) else -group.margin.mean)
    others.sort(key=lambda group: group.exploitability.mean if group.exploitability else inf)
    names = {group.name for group in (baseline, *others[: MOST_DRAWN - 1])}
    return [group for group in comparison.groups if group.name in names]


def _figures(comparison: Findings) -> Iterator[tuple[str, Figure]]:
    groups = drawn_groups(comparison)
    margin = f"Margin over {textwrap.fill(_plain(comparison.opponent), 24)}"
    if comparison.snapshots:
        curve = [(rung.step, rung.rating) for rung in comparison.snapshots.ratings]
        yield "ratings", _curves(groups, [curve], _MOVES, "Rating (Elo)")
    heights = {
        "curves": ("margin", f"{margin}\n(points a round)"),
        "exploitability": ("exploitability", "Exploitability\n(points a round)"),
    }
    for (stem, (figure, up)), (axis, (name, across, size)) in product(
        heights.items(), _axes(groups).items()
    ):
        points = [[(p.at / size, getattr(p, figure)) for p in g.curves()[axis]] for g in groups]
        curves = [[(at, y) for at, y in each if y and not isnan(y.mean)] for each in points]
        if any(curves):
            drawn = _curves(groups, curves, across, up)
            if figure == "exploitability":  # A wide band may reach below zero, which none can be.
                drawn.axes[0].set_ylim(bottom=max(0, drawn.axes[0].get_ylim()[0]))
            yield f"{stem}-by-{name}", drawn
    margins = [[r.margin.mean for r in g.runs if not isnan(r.margin.mean)] for g in groups]
    if sum(map(len, margins)) > 1:
        yield "margins", _finals(groups, margins, f"{margin} (points a round)")
    gains = [[r.exploitability for r in g.runs if r.exploitability is not None] for g in groups]
    if any(gains):
        yield "exploitability", _finals(groups, gains, "Exploitability (points a round)")


def _axes(groups: Sequence[Group]) -> dict[str, tuple[str, str, int]]:
    """What curves go along: each axis's word in a file's name, its title, and its unit."""
    longest = max((point.at for group in groups for point in group.by_time), default=0)
    units = ((3600, "hours"), (60, "minutes"))
    size, unit = next((each for each in units if longest >= 3 * each[0]), (1, "seconds"))
    return {
        "moves": ("moves", _MOVES, 1),
        "simulated_moves": ("simulated-moves", "Moves simulated, with playouts and searches", 1),
        "seconds": ("time", f"Training time ({unit})", size),
    }


def _curves(groups: Sequence[Group], curves: Sequence[_Curve], across: str, up: str) -> Figure:
    labels = [_label(group, 50) for group in groups] if len(groups) > 1 else []
    columns = 2 if all(len(label) <= 21 for label in labels) else 1
    lines = sum(label.count("\n") + 1.25 for label in labels) / columns
    figure = Figure((_WIDTH, _HEIGHT + _LINE * lines), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    if (ends := [curve[-1][0] for curve in curves if curve]) and max(ends) > 8 * min(ends) > 0:
        axes.set_xscale("log")  # Or else the shortest runs could not be seen.
        curves = [[point for point in curve if point[0]] for curve in curves]
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: compact(value)))
    axes.margins(x=0.02)
    axes.grid(axis="y")
    handles = [_line(axes, curve, style) for style, curve in enumerate(curves)]
    _fit_to_trained(axes, curves)
    if labels:  # A group that has no such curve keeps its colour, and has no entry.
        handles, labels = (list(compress(each, curves)) for each in (handles, labels))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=2.8)
    return figure


def _fit_to_trained(axes: Axes, curves: Sequence[_Curve]) -> None:
    """Leave the untrained weights at step 0 out of the y axis, of which they would take most."""
    trained = [estimate for curve in curves for at, estimate in curve if at]
    if len(trained) > len(curves):
        ends = [each.mean for each in trained]
        ends += [end for curve in curves for _, last in curve[-1:] for end in (last.low, last.high)]
        low, high = min(filter(isfinite, ends)), max(filter(isfinite, ends))
        if room := 0.15 * (high - low):
            axes.set_ylim(low - room, high + room)


def _finals(groups: Sequence[Group], results: Sequence[list[float]], across: str) -> Figure:
    """A row for each group: its seeds as pale dots, under their mean and its interval."""
    labels = [_label(group, 50) for group in groups]
    row = 0.3 + _LINE * max(label.count("\n") + 1 for label in labels)
    figure = Figure((_WIDTH, 0.5 + row * len(groups)), layout="constrained")
    axes = figure.subplots()
    for place, (seeds, label) in enumerate(zip(results, labels, strict=True)):
        colour, mean = _COLOURS[place], mean_of(seeds)
        axes.scatter(seeds, [place + 0.22] * len(seeds), 12, colour, alpha=0.45, linewidths=0)
        reach = mean.high - mean.mean if isfinite(mean.high) else None
        style: Any = {"marker": _MARKERS[place], "markersize": 4, "capsize": 2.5, "linewidth": 1.2}
        axes.errorbar(mean.mean, place, xerr=reach, color=colour, **style)
        where: Any = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        axes.annotate(label, (0, place), (0, 5), va="bottom", fontsize=7, **where)
    axes.set(xlabel=across, yticks=[], ylim=(len(groups) - 0.5, -0.65))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure


def _line(axes: Axes, curve: _Curve, style: int) -> Any:
    """A curve in its band, which has a gap wherever there is no interval."""
    places, colour = [at for at, _ in curve], _COLOURS[style]
    lows, highs = (
        [end if isfinite(end := getattr(estimate, side)) else nan for _, estimate in curve]
        for side in ("low", "high")
    )
    if len(curve) == 1:
        axes.vlines(places, lows, highs, colour, linewidth=5, alpha=0.25)
    axes.fill_between(places, lows, highs, color=colour, alpha=0.17, linewidth=0)
    (line,) = axes.plot(
        places,
        [estimate.mean for _, estimate in curve],
        color=colour,
        linewidth=1.2,
        dashes=_DASHES[style],
        marker=_MARKERS[style],
        markersize=2.8,
        markevery=1 + len(curve) // _MOST_MARKED,
    )
    return line


def _label(group: Group, width: int) -> str:
    return textwrap.fill(_plain(group.name), width, max_lines=3, placeholder="…")


def _plain(text: str) -> str:
    """SVG cannot hold a control character."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)
