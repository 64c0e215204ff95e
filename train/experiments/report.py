"""A comparison's folder: the page, its figures and its table for a paper, and JSON and CSV."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from shkobba_env.errors import attempt
from shkobba_eval.files import replace_files
from shkobba_eval.plain_data import plain
from shkobba_eval.reports import wording as numbers
from shkobba_eval.reports.rendering import render
from shkobba_eval.reports.report import prepare_report
from shkobba_eval.reports.sheets import flat_columns, sheet
from shkobba_train.experiments import wording
from shkobba_train.experiments.comparison import Comparison
from shkobba_train.experiments.grouping import value_text

PAGE = "comparison.html"

_FIGURES = ("ratings", "curves-by-moves", "curves-by-time", "margins")
_SHEETS = ("groups", "differences", "runs", "learning-curves", "ratings")
_FILES = (
    *(f"{name}.{kind}" for name in _FIGURES for kind in ("svg", "pdf")),
    *(f"{name}.csv" for name in _SHEETS),
    *("table.tex", "comparison.json", PAGE),
)
_TEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "*": "{*}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_TEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}


def prepare_comparison(folder: Path, *, overwrite: bool) -> None:
    prepare_report(folder, overwrite=overwrite, names=_FILES)


def write_comparison(comparison: Comparison, folder: Path) -> Path:
    """Write all the files or none, and return the page's path."""
    from shkobba_train.experiments.figures import drawings, drawn_groups  # matplotlib is slow.

    figures, data = drawings(comparison), comparison.to_dict()
    texts = {f"{name}.csv": sheet(rows) for name, rows in _sheets(comparison).items() if rows}
    texts |= {f"{name}.svg": each.svg for name, each in figures.items()}
    texts["comparison.json"] = json.dumps(data, indent=2) + "\n"
    texts["table.tex"] = "\n".join(_tex_table(comparison)) + "\n"
    texts[PAGE] = render(
        PAGE,
        package=__package__,
        comparison=comparison,
        words=wording,
        numbers=numbers,
        figures={name: _inline(each.svg) for name, each in figures.items()},
        drawn=len(drawn_groups(comparison)),
        files=sorted([*texts, *(f"{name}.pdf" for name in figures)]),
    )
    contents = {folder / name: text.encode(errors="replace") for name, text in texts.items()}
    contents |= {folder / f"{name}.pdf": each.pdf for name, each in figures.items()}
    with attempt(f"write a report to {folder}"):
        replace_files(contents)
    return folder / PAGE


def _inline(svg: str) -> str:
    """The picture without what only a file of its own needs. matplotlib has escaped its text."""
    return re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)


def _sheets(comparison: Comparison) -> dict[str, list[dict[str, Any]]]:
    def rows(items: Iterable[Any]) -> list[dict[str, Any]]:
        return [flat_columns(plain(item)) for item in items]

    def cell(value: Any) -> Any:
        return value if type(value) in (int, float) else value_text(value)

    groups, against = comparison.groups, {"opponent": comparison.opponent}
    named = [
        (group, {"group": group.name} | {key: cell(each) for key, each in group.settings.items()})
        for group in groups
    ]
    ladder = comparison.snapshots.ratings if comparison.snapshots else []
    return {
        "groups": rows(
            names | against | {"seeds": group.seeds, "margin": group.margin}
            for group, names in named
        ),
        "differences": rows(comparison.differences),
        "runs": rows(names | against | vars(run) for group, names in named for run in group.runs),
        "learning-curves": rows(
            {"group": group.name, **against, "by": axis, **vars(point)}
            for group in groups
            for axis, curve in (("moves", group.by_moves), ("seconds", group.by_time))
            for point in curve
        ),
        "ratings": rows(ladder),
    }


def _tex_table(comparison: Comparison) -> Iterator[str]:
    """A `tabular` for LaTeX's booktabs, with a column for each setting that differs."""

    def text(value: str) -> str:
        return "".join(_TEX.get(each, each if each.isprintable() else " ") for each in value)

    def figure(estimate: Any) -> str:
        mean, reach = numbers.number(estimate.mean, "+.3f"), estimate.high - estimate.mean
        if mean == numbers.MISSING:
            return "--"
        return rf"${mean} \pm {reach:.3f}$" if estimate.high < float("inf") else f"${mean}$"

    baseline = comparison.groups[0]
    keys, has_others = list(baseline.settings), len(comparison.groups) > 1
    headings = [*map(text, keys), "Seeds", f"Margin over {text(comparison.opponent)}"]
    yield "% Points a round, with 95% intervals across seeds. It needs \\usepackage{booktabs}."
    yield rf"\begin{{tabular}}{{{'l' * len(keys)}rr{'r' * has_others}}}"
    yield r"\toprule"
    yield " & ".join(headings + ["Difference"] * has_others) + r" \\"
    yield r"\midrule"
    for group in comparison.groups:
        cells = [*(text(value_text(group.settings[key])) for key in keys), str(group.seeds)]
        lead = comparison.between(group, baseline)
        difference = "baseline" if group is baseline else figure(lead.difference) if lead else "--"
        yield " & ".join([*cells, figure(group.margin), *[difference] * has_others]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"
