"""`evaluate`: a tournament with its report and its record, which are saved however it ends."""

import os
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.system.shell import quoted
from shkobba_env.system.signals import Abandoned, signals_held
from shkobba_eval.display.progress import Progress, keep_with
from shkobba_eval.reports.report import claimed_report
from shkobba_eval.reports.saving import Saver
from shkobba_eval.tournament.entrants import Field
from shkobba_eval.tournament.going_on import conditions_with, field_with
from shkobba_eval.tournament.round_robin import Tournament, summarise
from shkobba_eval.tournament.saved import SavedTournament
from shkobba_eval.tournament.summary import Summary


def evaluate(
    agents: Field,
    *,
    report: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    afresh: Collection[str] = (),
    trust: bool = False,
    workers: int | None = None,
    quiet: bool = False,
    **conditions: Any,
) -> Summary:
    """Play a `Tournament`, whose keywords are the `conditions`, as `shkobba eval` does.

    `report` is a folder for its page and its figures, and `record` a file for its games. With
    `resume`, the agents and the conditions that are left out are the report's.
    """
    afresh = [afresh] if isinstance(afresh, str) else afresh
    if not resume and (afresh or trust):
        raise ShkobbaError(f"`{'afresh' if afresh else 'trust=True'}` needs `resume=True`.")
    if resume and not report:
        raise ShkobbaError("`resume=True` needs `report`, with the report's folder.")
    folder, notes = path_of(report) if report else None, Progress("", quiet=quiet)
    with ExitStack() as held:
        if saved := _claimed_tournament(folder, held) if folder and resume else None:
            field = field_with(saved, agents, afresh, trust=trust)
            tournament = Tournament(field, **conditions_with(saved, conditions))
            tournament.resume(saved, afresh=afresh)
        else:
            if resume:
                notes.note(f"There is no report to resume in {folder}, so a new tournament starts.")
            tournament = Tournament(agents, **conditions)
            if folder:
                held.enter_context(claimed_report(folder, overwrite=overwrite))
        file = path_of(record) if record else None
        saver = Saver(tournament, folder, file, saved, overwrite=overwrite)
        held.enter_context(closing(saver))
        if saved:
            notes.note(_resumption(saved.games, tournament, bool(afresh)))
        try:
            return _play(tournament, saver, workers, notes, quiet)
        except BaseException as error:
            keep_with(error, summarise(tournament) if tournament.games else None)
            raise


def _claimed_tournament(report: Path, held: ExitStack) -> SavedTournament | None:
    """The report's tournament, if there is one. Its folder then stays locked while `held` is."""
    if not SavedTournament.read(report):
        return None
    held.enter_context(claimed_report(report, overwrite=True))
    return SavedTournament.read(report)  # Another command may have added to it meanwhile.


def _resumption(had: int, tournament: Tournament, is_asked: bool) -> str:
    opening = f"Going on from {tournament.games:,} {tournament.schedule.unit}."
    for each in tournament.entrants:
        if not all(partner.name in each.text for partner in each.recipe.partners):
            opening += f' "{each.name}" stays what it was then: {each.recipe.name}.'
    if tournament.games == had or is_asked:
        return opening
    return (
        f"{opening} The report's other {had - tournament.games:,} are played again, because a "
        "longer tournament has larger batches, on which random choices and the sequential test "
        "depend."
    )


def _play(
    tournament: Tournament, saver: Saver, workers: int | None, notes: Progress, quiet: bool
) -> Summary:
    """Play, then save whatever there is. A signal stops the games, but not the saving."""

    def save() -> None:
        if stop.number:  # A bot or the compiler has swallowed the interruption.
            raise Abandoned
        saver.save_if_due()

    with signals_held() as stop:
        try:
            with suppress(Abandoned), stop.abandonable():
                tournament.play(
                    workers=workers, quiet=quiet, on_records=saver.on_records, on_progress=save
                )
        finally:
            if stop.number:
                notes.note(f"Interrupted after {tournament.games:,} games.")
            if saver.would_lose_games:
                notes.note("The report had more games than there are now, so it is left as it was.")
            elif tournament.games:
                summary = summarise(tournament)
                if page := saver.save(summary, is_last=True):
                    notes.note(f"Report: {quoted(page)}")
    if stop.number:  # The signal's usual handler has ignored it.
        raise KeyboardInterrupt
    return summary
