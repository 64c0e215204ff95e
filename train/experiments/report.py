"""A comparison's folder: the page, its figures and its table for a paper, and JSON and CSV."""

import json
import re
from collections.abc import Iterator
from math import isfinite, isnan
from pathlib import Path
from typing import Any

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.files import prepare_folder
from shkobba_env.system.folders import check_folder, replace_folder
from shkobba_eval.display.numbers import number
from shkobba_eval.reports.rendering import render
from shkobba_eval.reports.sheets import sheet
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.config.reading import value_text
from shkobba_train.experiments import wording
from shkobba_train.experiments.comparison import Comparison

PAGE = "comparison.html"

_FIGURES = ("ratings", "curves-by-moves", "curves-by-time", "margins")
_SHEETS = ("groups", "differences", "runs", "learning-curves", "ratings")
_UNLISTED_FILES = (
    *(f"{name}.{kind}" for name in _FIGURES for kind in ("svg", "pdf")),
    *(f"{name}.csv" for name in _SHEETS),
    *("table.tex", "comparison.json", PAGE),
)
"""What a report may hold that has no list of its files."""

_PAGE_COLOURS = {"#ffffff": "var(--card)", "#000000": "var(--ink)", "#e6e6e6": "var(--rule)"}

_TEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "*": "{*}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_TEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}


def prepare_comparison(folder: Path, *, overwrite: bool) -> None:
    """Make sure, before any game is played, that the report can be written and loses nothing."""
    with attempt(f"write a report to {folder}"):
        prepare_folder(folder)
        if (folder / PAGE).exists() and not overwrite:
            raise ShkobbaError(
                f"{folder / PAGE} exists. Name another folder, or add `overwrite=True`."
            )
        check_folder(folder, ["table.tex", "comparison.json", PAGE], **_ownership(folder))


def _ownership(folder: Path) -> dict[str, Any]:
    earlier = _UNLISTED_FILES if (folder / "comparison.json").exists() else ()
    return {"manifest": ".shkobba-compare.json", "earlier": earlier}


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """Replace an earlier report's files, all or none."""
    from shkobba_train.experiments.figures import drawings, drawn_groups  # matplotlib is slow.

    figures, data = drawings(comparison), comparison.to_dict()
    texts = {f"{each.name}.csv": sheet(each.flat()) for each in comparison.sheets() if each.rows}
    texts |= {f"{name}.svg": each.svg for name, each in figures.items()}
    texts["comparison.json"] = json.dumps(data, indent=2) + "\n"
    texts["table.tex"] = "\n".join(_tex_table(comparison)) + "\n"
    texts[PAGE] = render(
        PAGE,
        package=__package__,
        comparison=comparison,
        words=wording,
        figures={name: _inline(each.svg) for name, each in figures.items()},
        drawn=len(drawn_groups(comparison)),
        files=sorted([*texts, *(f"{name}.pdf" for name in figures)]),
    )
    contents = {name: text.encode(errors="replace") for name, text in texts.items()}
    contents |= {f"{name}.pdf": each.pdf for name, each in figures.items()}
    with attempt(f"write a report to {folder}"):
        replace_folder(folder, contents, must_save=True, **_ownership(folder))


def _inline(svg: str) -> str:
    """The picture for the page, in its light or dark colours. matplotlib has escaped its text."""

    def recoloured(tag: re.Match[str]) -> str:
        return re.sub(r"#[0-9a-f]{6}\b", lambda each: _PAGE_COLOURS.get(each[0], each[0]), tag[0])

    bare = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return re.sub(r'<[^>]* style="[^"]*"', recoloured, bare)


def _tex_table(comparison: Comparison) -> Iterator[str]:
    """A `tabular` for LaTeX's booktabs, with a column for each setting that differs."""

    def text(value: str) -> str:
        return "".join(_TEX.get(each, each if each.isprintable() else " ") for each in value)

    def figure(estimate: Estimate | None, form: str = "+.3f") -> str:
        if estimate is None or isnan(estimate.mean):
            return "--"
        reach = rf" \pm {estimate.high - estimate.mean:{form.lstrip('+')}}"
        return f"${number(estimate.mean, form)}{reach * isfinite(estimate.high)}$"

    groups, leads = comparison.groups, wording.from_baseline(comparison)
    columns = (
        {"": [text(group.name) for group in groups]}
        if any(g.label for g in groups)
        else {
            text(key): [text(value_text(group.settings[key])) for group in groups]
            for key in groups[0].naming
        }
    )
    left = len(columns)
    columns["Seeds"] = [str(group.seeds) for group in groups]
    columns[f"Margin over {text(comparison.opponent)}"] = [figure(g.margin) for g in groups]
    if len(groups) > 1:
        others = (figure(leads[g.name].difference) if g.name in leads else "--" for g in groups[1:])
        columns["Difference"] = ["baseline", *others]
    if comparison.exploit:
        columns["Exploitability"] = [figure(g.exploitability, ".4f") for g in groups]
    rows = [" & ".join(cells) + r" \\" for cells in (columns, *zip(*columns.values(), strict=True))]
    yield "% Points a round, with 95% intervals across seeds. It needs \\usepackage{booktabs}."
    yield rf"\begin{{tabular}}{{{('l' * left).ljust(len(columns), 'r')}}}"
    yield from (r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule", r"\end{tabular}")
