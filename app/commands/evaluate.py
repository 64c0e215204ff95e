"""`shkobba eval`: play agents against each other."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from shkobba_app.options import (
    AsJson,
    EpisodeKind,
    MoveTimeout,
    Players,
    Position,
    RuleSettings,
    Target,
    Workers,
    count_option,
    given_rules,
    seed_option,
)
from shkobba_app.terminal.streams import tell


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
        count_option(help="Single rounds for each pairing. [default: 2000]"),
    ] = None,
    matches: Annotated[int | None, count_option(help="Whole matches instead.")] = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    episode: EpisodeKind = None,
    position: Position = None,
    cross_play: Annotated[
        str | None,
        Option(metavar="OPPONENT", help="Pair the agents as partners, against this opponent."),
    ] = None,
    seed: Annotated[
        int | None, seed_option("Decides the shuffles and the agents' random choices. [default: 0]")
    ] = None,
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
    move_timeout: MoveTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Play agents against each other, each shuffle twice with the sides swapped."""
    import shkobba_eval
    from shkobba_app.terminal.results import measure_and_show
    from shkobba_eval.keywords import refuse_given

    shared = _given(rounds=rounds, seed=seed, workers=workers, move_timeout=move_timeout)
    shared["rules"] = given_rules(players, target, rule)
    own = _given(matches=matches, episode=episode, position=position, remove_luck=remove_luck)
    own |= _given(sprt=sprt, sprt_gap=sprt_gap, sprt_error=sprt_error, report=report, record=record)
    own |= _given(overwrite=overwrite, resume=resume, afresh=afresh or None, trust=trust)
    if cross_play is not None:
        refuse_given({f"`{key}`": True for key in own}, "is not for --cross-play")
        measure: Any = partial(shkobba_eval.cross_play, agents, cross_play, **shared)
    else:
        measure = partial(shkobba_eval.evaluate, agents, **shared, **own)
    try:
        measure_and_show(measure, as_json=as_json)
    except BaseException as error:
        if report and getattr(getattr(error, "result", None), "partial", False):
            tell("To go on, give the same command with --resume.")
        raise


def _given(**options: Any) -> dict[str, Any]:
    """The options that were typed. A report that is resumed has its own for the others."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
