"""`shkobba eval`: play agents against each other."""

import json
from contextlib import ExitStack, closing, suppress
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
    Workers,
    count_option,
    refuse_given,
    rules_from,
)
from shkobba_app.terminal.failures import INTERRUPTED
from shkobba_app.terminal.streams import tell

if TYPE_CHECKING:
    from shkobba_eval.reports.saving import Saver
    from shkobba_eval.tournament.round_robin import Tournament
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
    remove_luck: Annotated[
        bool,
        Option(
            "--remove-luck",
            help="Take the cards' luck out of the margins, so that fewer rounds are needed.",
        ),
    ] = False,
    sprt: Annotated[
        bool, Option("--sprt", help="Stop a pairing once its answer is clear, or after N games.")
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
    trust: Annotated[
        bool,
        Option(
            "--trust", help="On resuming, run the report's py: and cmd: bots without naming them."
        ),
    ] = False,
    workers: Workers = None,
    move_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long a cmd: bot may take for a move.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Play agents against each other, each shuffle twice with the sides swapped."""
    from shkobba_env.inputs import path_of
    from shkobba_eval.reports.report import claimed_report
    from shkobba_eval.reports.saving import Saver
    from shkobba_eval.stats.sequential import DEFAULT_ERROR, SequentialTest
    from shkobba_eval.tournament.round_robin import Tournament

    def is_given(name: str) -> bool:
        source = context.get_parameter_source(name)
        return source is not None and source.name != "DEFAULT"

    if not resume:
        refuse_given({"--afresh": afresh or None, "--trust": trust}, "needs --resume")
    if not report:
        refuse_given({"--resume": resume}, "needs --report, with the report's folder")
    held, report = context.with_resource(ExitStack()), report and path_of(report)
    saved = _saved_tournament(report, held) if report and resume else None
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
        saved.field_with(agents, trust=trust) if saved else agents,
        rules=rules_from(players, target, rule, saved.schedule.rules if saved else None),
        rounds=games.get("rounds"),
        matches=games.get("matches"),
        seed=saved.schedule.seed if saved and not is_given("seed") else seed,
        sprt=test,
        remove_luck=remove_luck or bool(saved and saved.schedule.remove_luck),
        move_timeout=saved.move_timeout if saved and not is_given("move_timeout") else move_timeout,
    )
    if saved:
        tournament.resume(saved, afresh=afresh or ())
    elif report:
        held.enter_context(claimed_report(report, overwrite=overwrite))
    saver = Saver(tournament, report, record and path_of(record), saved, overwrite=overwrite)
    held.enter_context(closing(saver))
    if saved:
        tell(_resumption(saved.games, tournament, bool(afresh)))
    _play(tournament, workers, saver, as_json)


def _saved_tournament(report: Path, held: ExitStack) -> "SavedTournament | None":
    """The report's tournament, if there is one. Its folder then stays locked while `held` is."""
    from shkobba_eval.reports.report import claimed_report
    from shkobba_eval.tournament.saved import SavedTournament

    if not SavedTournament.read(report):
        tell(f"There is no report to resume in {report}, so a new tournament starts.")
        return None
    held.enter_context(claimed_report(report, overwrite=True))
    return SavedTournament.read(report)  # Another command may have added to it meanwhile.


def _resumption(had: int, tournament: "Tournament", is_asked: bool) -> str:
    opening = f"Going on from {tournament.games:,} {tournament.schedule.unit}."
    if tournament.games == had or is_asked:
        return opening
    return (
        f"{opening} The report's other {had - tournament.games:,} are played again, because a "
        "longer tournament has larger batches, on which random choices and the sequential test "
        "depend."
    )


def _play(tournament: "Tournament", workers: int | None, saver: "Saver", as_json: bool) -> None:
    """Play, then publish whatever there is. A signal stops the games, but not the saving."""
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.system.output import prints_to_stderr
    from shkobba_env.system.signals import Abandoned, StopRequests

    def on_progress() -> None:
        done = tournament.games
        progress.update(_played(tournament), done, done + tournament.games_left)
        if stop.number:  # A bot or the compiler has swallowed the interruption.
            raise Abandoned
        saver.save_if_due()

    with StopRequests(grace=0) as stop:
        try:
            with (
                prints_to_stderr(),
                Progress(_played(tournament)) as progress,
                suppress(Abandoned),
                stop.abandonable(),
            ):
                tournament.play(
                    workers=workers, on_records=saver.on_records, on_progress=on_progress
                )
        finally:
            if stop.number:
                tell(f"Interrupted after {tournament.games:,} games.")
            if saver.would_lose_games:
                tell("The report had more games than there are now, so it is left as it was.")
            elif tournament.games:
                _publish(tournament, saver, as_json)
    if stop.number:
        raise typer.Exit(INTERRUPTED)


def _publish(tournament: "Tournament", saver: "Saver", as_json: bool) -> None:
    """Write the report and print the results, each even if the other fails."""
    from shkobba_app.terminal.console import console, pasteable
    from shkobba_app.terminal.eval_tables import results
    from shkobba_eval.tournament.summary import summarise

    summary = summarise(tournament)
    try:
        page = saver.save(summary, is_last=True)
    finally:
        if as_json:
            print(json.dumps(summary.to_dict(), indent=2))
        else:
            console().print(*results(summary), sep="\n")
    if page:
        tell(f"Report: {pasteable(page)}")
        if summary.partial:
            tell("To go on, give the same command with --resume.")


def _played(tournament: "Tournament") -> str:
    most = f"{'at most ' * bool(tournament.sprt)}{tournament.games + tournament.games_left:,}"
    return f"{tournament.games:,} of {most} {tournament.schedule.unit}"
