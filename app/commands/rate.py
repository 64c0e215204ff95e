"""`shkobba rate`: the error rate of an agent, or of each player in a file of game records."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from shkobba_app.options import (
    AsJson,
    MoveTimeout,
    Players,
    RuleSettings,
    Seed,
    Target,
    Workers,
    count_option,
    given_rules,
)


def rate(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="AGENT_OR_RECORDS",
            help="An agent spec, or a file of game records; - is standard input.",
        ),
    ],
    rounds: Annotated[
        int | None,
        count_option(
            least=1,
            help="The rounds to rate. [default: all that are recorded; for an agent 600, or 200 "
            "with four players]",
        ),
    ] = None,
    player: Annotated[
        list[str] | None,
        Option("--player", metavar="NAME", help="Rate only this recorded player. Repeatable."),
    ] = None,
    views: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the views of the costliest moves, for shkobba hint."),
    ] = None,
    worlds: Annotated[
        int | None, count_option(help="Samples of the hidden cards for each move. [default: 288]")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Judge without a search, for big files of records.")
    ] = False,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Skip and count the bad lines of a file.")
    ] = False,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
    workers: Workers = None,
    move_timeout: MoveTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Measure the points that a player loses a round against a deep search, and its strength."""
    import shkobba_eval
    from shkobba_app.terminal.results import measure_and_show

    options: dict[str, Any] = {"rounds": rounds, "player": player, "views": views, "worlds": worlds}
    options |= {"quick": quick, "keep_going": keep_going, "seed": seed, "workers": workers}
    options |= {"players": players, "move_timeout": move_timeout}
    rules = given_rules(players, target, rule)
    measure_and_show(lambda: shkobba_eval.rate(subject, rules=rules, **options), as_json=as_json)
