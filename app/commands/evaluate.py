"""`shkobba eval`: play agents against each other."""

import json
import sys
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from shkobba_app.options import (
    AsJson,
    Players,
    RuleSettings,
    Seed,
    Target,
    count_option,
    rules_from,
)
from shkobba_app.terminal.failures import INTERRUPTED, termination_as_interrupt
from shkobba_app.terminal.streams import tell

if TYPE_CHECKING:
    from shkobba_eval.tournament.round_robin import OnRecords, Tournament
    from shkobba_eval.tournament.saved import SavedTournament

DEFAULT_ROUNDS = 2000
DEFAULT_SPRT_ROUNDS = 1_000_000


def evaluate(
    context: typer.Context,
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="A B [C]...",
            help="Agent specs. NAME=SPEC names one; with four players, SPEC+SPEC are partners.",
        ),
    ],
    rounds: Annotated[
        int | None,
        count_option(help=f"Single rounds for each pairing. [default: {DEFAULT_ROUNDS}]"),
    ] = None,
    matches: Annotated[int | None, count_option(help="Whole matches instead.")] = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
    sprt: Annotated[
        bool, Option("--sprt", help="Stop a pairing once its answer is clear. N is then the most.")
    ] = False,
    sprt_gap: Annotated[
        float | None,
        Option(
            metavar="GAP",
            help="The smallest lead worth finding. [default: 0.05 points a round; in matches, "
            "0.02 of the wins]",
        ),
    ] = None,
    sprt_error: Annotated[
        float | None, Option(metavar="RATE", help="The test's error rate. [default: 0.05]")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write an HTML report, with JSON and CSV.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Write every game, as JSON Lines.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier report or record.")
    ] = False,
    resume: Annotated[
        bool,
        Option("--resume", help="Go on with the report's tournament, or add agents or games."),
    ] = False,
    afresh: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="On resuming, play this agent's games again. Repeatable."),
    ] = None,
    workers: Annotated[
        int | None, count_option(help="Processes to play in. [default: one a core]")
    ] = None,
    move_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long a cmd: bot may take for a move.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Play agents against each other on duplicate shuffles."""
    from shkobba_eval.reports.report import prepare_report
    from shkobba_eval.stats.sequential import DEFAULT_ERROR, SequentialTest
    from shkobba_eval.tournament.round_robin import Tournament

    def is_given(name: str) -> bool:
        source = context.get_parameter_source(name)
        return source is not None and source.name != "DEFAULT"

    saved = _saved_tournament(report, resume, afresh)
    test = saved.sprt if saved else None
    if sprt or sprt_gap is not None or sprt_error is not None:
        gap, error = (test.gap, test.error) if test else (None, DEFAULT_ERROR)
        test = SequentialTest(
            gap if sprt_gap is None else sprt_gap, error if sprt_error is None else sprt_error
        )
    games = {"rounds": rounds, "matches": matches}
    if rounds is None and matches is None:
        games["rounds"] = DEFAULT_SPRT_ROUNDS if test else DEFAULT_ROUNDS
        games = {saved.schedule.unit: 2 * saved.schedule.shuffles} if saved else games
    tournament = Tournament(
        saved.field_with(agents) if saved else agents,
        rules=rules_from(players, target, rule, saved.schedule.rules if saved else None),
        rounds=games.get("rounds"),
        matches=games.get("matches"),
        seed=saved.schedule.seed if saved and not is_given("seed") else seed,
        sprt=test,
        move_timeout=saved.move_timeout if saved and not is_given("move_timeout") else move_timeout,
    )
    if saved:
        tournament.resume(saved, afresh=afresh or ())
    if report:
        prepare_report(report, overwrite=overwrite or bool(saved))
    had = saved.games if saved else 0
    with ExitStack() as stack:
        write = _opened(record, overwrite, tournament, stack) if record else None
        if saved:
            tell(_resumption(had, tournament, bool(afresh)))
        try:
            _play(tournament, workers, write)
        finally:
            if report and tournament.games_left and tournament.games < had:
                tell("The report had more games than there are now, so it is left as it was.")
            elif tournament.games:
                _publish(tournament, report, as_json)
                if report and tournament.games_left:
                    tell("To go on, give the same command with --resume.")


def _saved_tournament(
    report: Path | None, resume: bool, afresh: list[str] | None
) -> "SavedTournament | None":
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.inputs import path_of
    from shkobba_eval.tournament.saved import SavedTournament

    if afresh and not resume:
        raise ShkobbaError("--afresh needs --resume.")
    if not resume:
        return None
    if not report:
        raise ShkobbaError("--resume needs --report, with the folder of the report to go on from.")
    if not (saved := SavedTournament.read(path_of(report))):
        tell(f"There is no report to resume in {report}, so a new tournament starts.")
    return saved


def _opened(
    record: Path, overwrite: bool, tournament: "Tournament", stack: ExitStack
) -> "OnRecords":
    from shkobba_eval.records.recorder import RecordFile

    file = RecordFile(
        record, overwrite=overwrite and not tournament.games, resumed=tournament.games
    )
    return stack.enter_context(closing(file)).write


def _resumption(had: int, tournament: "Tournament", is_asked: bool) -> str:
    opening = f"Going on from {tournament.games:,} {tournament.schedule.unit}."
    if tournament.games == had or is_asked:
        return opening
    return (
        f"{opening} The report's other {had - tournament.games:,} are played again, because a "
        "longer tournament has larger batches, on which random choices and the sequential test "
        "depend."
    )


def _play(tournament: "Tournament", workers: int | None, write: "OnRecords | None") -> None:
    from shkobba_app.terminal.progress import Progress

    def show() -> None:
        done = tournament.games
        progress.update(_played(tournament), done, done + tournament.games_left)

    try:
        with (
            termination_as_interrupt(),
            redirect_stdout(sys.stderr),  # An agent may print.
            Progress(_played(tournament)) as progress,
        ):
            tournament.play(workers=workers, on_records=write, on_progress=show)
    except KeyboardInterrupt:
        tell(f"Interrupted after {tournament.games:,} games.")
        raise typer.Exit(INTERRUPTED) from None


def _publish(tournament: "Tournament", report: Path | None, as_json: bool) -> None:
    """Write the report and print the results, each even if the other fails."""
    from shkobba_app.terminal.console import console, pasteable
    from shkobba_app.terminal.eval_tables import results
    from shkobba_eval.reports.report import write_report
    from shkobba_eval.tournament.summary import summarise

    summary = summarise(tournament)
    try:
        page = write_report(summary, report) if report else None
    finally:
        if as_json:
            print(json.dumps(summary.to_dict(), indent=2))
        else:
            console().print(*results(summary), sep="\n")
    if page:
        print(f"Report: {pasteable(page)}", file=sys.stderr)


def _played(tournament: "Tournament") -> str:
    most = f"{'at most ' * bool(tournament.sprt)}{tournament.games + tournament.games_left:,}"
    return f"{tournament.games:,} of {most} {tournament.schedule.unit}"
