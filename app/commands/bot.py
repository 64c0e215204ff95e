"""`shkobba bot`: serve an agent to another program."""

from contextlib import closing
from typing import Annotated

import typer

from shkobba_app.options import seed_option


def bot(
    agent: Annotated[
        str,
        typer.Argument(metavar="AGENT", help="Who plays the lines with no level or strength."),
    ],
    seed: Annotated[int | None, seed_option("Decides the agent's random choices.")] = None,
) -> None:
    """Answer each line of JSON on standard input, a view or {"record": GAME}, with a move.

    A line may also have an "id", which its answer repeats, a "level" or a "strength", and
    "assess": true for a hint. With a record, "review": SEAT asks how that seat has played.
    """
    from shkobba_app.server.players import Players
    from shkobba_app.server.requests import waiting_lines
    from shkobba_app.server.serving import replies, warm_up
    from shkobba_app.terminal.streams import tell
    from shkobba_env.formats.json_input import STANDARD_INPUT, open_binary
    from shkobba_env.system.output import prints_to_stderr

    with (
        prints_to_stderr() as answers,
        closing(Players(agent, seed)) as players,
        open_binary(STANDARD_INPUT) as requests,
    ):
        warm_up(players)
        tell("ready")
        for text in replies(players, waiting_lines(requests)):
            print(text, end="", file=answers, flush=True)
