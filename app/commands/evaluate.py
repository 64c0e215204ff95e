"""`shkobba eval`: play agents against each other."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from shkobba_app.failures import INTERRUPTED
from shkobba_app.options import (
    AsJson,
    Players,
    RuleSettings,
    Seed,
    Target,
    count_option,
    rules_from,
)

if TYPE_CHECKING:
    from shkobba_eval.tournament.round_robin import Tournament

DEFAULT_ROUNDS = 2000
DEFAULT_SPRT_ROUNDS = 1_000_000


def evaluate(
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
    workers: Annotated[
        int | None, count_option(help="Processes to play in. [default: one a core]")
    ] = None,
    move_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long a cmd: bot may take for a move.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Play agents against each other on duplicate shuffles."""
    from shkobba_app.terminal.progress import Progress
    from shkobba_eval.records.recorder import RecordFile
    from shkobba_eval.reports.report import prepare_report
    from shkobba_eval.stats.sequential import DEFAULT_ERROR, SequentialTest
    from shkobba_eval.tournament.round_robin import Tournament

    test = None
    if sprt or sprt_gap is not None or sprt_error is not None:
        test = SequentialTest(sprt_gap, DEFAULT_ERROR if sprt_error is None else sprt_error)
    if rounds is None and matches is None:
        rounds = DEFAULT_SPRT_ROUNDS if test else DEFAULT_ROUNDS
    tournament = Tournament(
        agents,
        rules=rules_from(players, target, rule),
        rounds=rounds,
        matches=matches,
        seed=seed,
        sprt=test,
        move_timeout=move_timeout,
    )
    if report:
        prepare_report(report, overwrite=overwrite)
    try:
        with ExitStack() as stack:
            write = None
            if record:
                write = stack.enter_context(closing(RecordFile(record, overwrite=overwrite))).write
            stack.enter_context(_termination_as_interrupt())
            stack.enter_context(redirect_stdout(sys.stderr))  # An agent may print.
            progress = stack.enter_context(Progress(_played(tournament)))

            def show() -> None:
                done = tournament.games
                progress.update(_played(tournament), done, done + tournament.games_left)

            tournament.play(workers=workers, on_records=write, on_progress=show)
    except KeyboardInterrupt:
        with suppress(OSError):  # The signal may be that of a lost terminal.
            print(f"Interrupted after {tournament.games:,} games.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    finally:
        if tournament.games:
            _publish(tournament, report, as_json)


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


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A job scheduler's signal, or a lost terminal, saves the results as Ctrl-C does."""
    from shkobba_eval.tournament.workers import STOP_SIGNALS

    with ExitStack() as stack:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has set it to be ignored.
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _played(tournament: "Tournament") -> str:
    most = f"{'at most ' * bool(tournament.sprt)}{tournament.games + tournament.games_left:,}"
    return f"{tournament.games:,} of {most} {tournament.schedule.unit}"
