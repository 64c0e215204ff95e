"""`shkobba hint`."""

import gc
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from shkobba_app.options import AsJson, Seed


def hint(
    view_file: Annotated[
        str, typer.Argument(metavar="VIEW_FILE", help="A view as JSON, or - for standard input.")
    ],
    agent: Annotated[
        str, typer.Option("--agent", metavar="AGENT", help="Whose opinion to ask.")
    ] = "hard",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Rate each legal move of a view, the best first, and give its reasons."""
    with _without_collections():
        from shkobba_agents.agent import read_turn
        from shkobba_agents.hints import rate_moves
        from shkobba_agents.specs import load_agent
        from shkobba_env.formats.json_input import file_name, located, read_json
        from shkobba_env.rules import rules_from_record

    view = read_json(view_file)
    with located(file_name(view_file)):
        rules = rules_from_record(read_turn(view)[0]["state"]["rules"])
    with closing(load_agent(agent, seed=seed)) as adviser:
        rated = rate_moves(adviser, view)
    if as_json:
        print(json.dumps([each._asdict() | {"move": str(each.move)} for each in rated], indent=2))
    else:
        from shkobba_app.terminal.console import console
        from shkobba_app.terminal.move_display import hint_tables

        console().print(hint_tables(rated, rules))


@contextmanager
def _without_collections() -> Iterator[None]:
    """What imports make lives until the exit, so the garbage collector is spared looking at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
