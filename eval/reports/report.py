"""A report's folder: the page, and the same results as JSON and CSV."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import log10
from pathlib import Path

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_env.system.files import newest, prepare_folder
from shkobba_env.system.folders import check_folder, replace_folder
from shkobba_env.system.locks import locked
from shkobba_eval.reports.rendering import render, scale, tint
from shkobba_eval.reports.sheets import sheet
from shkobba_eval.tournament.saved import POSITION_FILE, RESULTS_FILE, RESUME_FILE
from shkobba_eval.tournament.summary import Summary

PAGE = "report.html"

_MANIFEST = ".shkobba-eval.json"

_FILES: dict[str, Callable[[Summary], str]] = {
    RESUME_FILE: lambda summary: summary.saved.to_json(),
    RESULTS_FILE: lambda summary: f"{json.dumps(summary.to_dict(), indent=2)}\n",
    "standings.csv": lambda summary: sheet(summary.table("standings")),
    "pairings.csv": lambda summary: sheet(summary.table("pairings")),
    PAGE: lambda summary: _page(summary),
}


@contextmanager
def claimed_report(folder: Path, *, overwrite: bool) -> Iterator[None]:
    """Hold a report's folder, having made sure that writing there will lose nothing."""
    with ExitStack() as held:
        with attempt(f"write a report to {folder}"):
            prepare_folder(folder)
            held.enter_context(
                locked(folder, f"another command is writing the report in {folder}.")
            )
        if not overwrite and (taken := [name for name in _FILES if (folder / name).exists()]):
            raise ShkobbaError(
                f"{folder / taken[-1]} exists. Name another folder, or add `overwrite=True`."
            )
        yield


def check_unedited(folder: Path) -> None:
    """Refuse a report whose files have been edited, before any game is played."""
    with attempt(f"write a report to {folder}"):
        check_folder(folder, _FILES, earlier=_FILES, manifest=_MANIFEST)


def write_report(summary: Summary, folder: str | os.PathLike[str]) -> Path:
    """Write the report's files, and return the page's path.

    They replace an earlier report's. One that has been edited, or is open in another program, stays
    as it is, and its new content is written beside it.
    """
    folder = path_of(folder)
    texts = {name: write(summary) for name, write in _FILES.items()}
    if summary.setup.position:
        texts[POSITION_FILE] = f"{json.dumps(summary.setup.position)}\n"
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    with attempt(f"write a report to {folder}"):
        replace_folder(folder, files, earlier=_FILES, manifest=_MANIFEST, must_save=True)
    return newest(folder / PAGE)


def _page(summary: Summary) -> str:
    standings = summary.standings
    leads = {
        each.name: {key: won - each.points_against[key] for key, won in each.points_for.items()}
        for each in standings
    }
    times = [seconds for each in standings for seconds in (each.seconds_median, each.seconds_p99)]
    log_time = scale(map(log10, times))
    return render(
        "report.html",
        summary=summary,
        leads=leads,
        rating_scale=scale([0, *(end for each in standings for end in vars(each.rating).values())]),
        shkobba_scale=scale([0, *(each.points_against["shkobbas"] for each in standings)]),
        loss_scale=scale([0, *(each.last_deal_points_lost for each in standings)]),
        time_scale=lambda seconds: log_time(log10(seconds)),
        lead_over_tint=tint(
            each.win_rate.mean - 0.5 if summary.unit == "matches" else each.margin.mean
            for each in summary.pairings
        ),
        lead_tint=tint(lead for each in leads.values() for lead in each.values()),
        share_tint=tint([1]),
    )
