"""`shkobba bot`: serve an agent to another program."""

import json
from contextlib import closing
from typing import Annotated

import typer

from shkobba_app.options import seed_option


def bot(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="An agent spec.")],
    seed: Annotated[int | None, seed_option("Decides the agent's random choices.")] = None,
) -> None:
    """Answer each line of JSON on standard input, a view, with a move."""
    from shkobba_agents.specs import load_agent
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.formats.json_input import STANDARD_INPUT, numbered_lines, open_text, parse_json

    with closing(load_agent(agent, seed=seed)) as player, open_text(STANDARD_INPUT) as views:
        for _, line in numbered_lines(views):
            try:
                answer = {"move": str(player.choose(parse_json(line)))}
            except ShkobbaError as error:
                answer = {"error": str(error)}
            print(json.dumps(answer), flush=True)
