"""`shkobba play`."""

from contextlib import closing
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Target, rules_from, seed_option


def play(
    agent: Annotated[
        str, typer.Argument(metavar="[AGENT]", help="Who plays the other seats.")
    ] = "hard",
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Annotated[int | None, seed_option("Play the same shuffles again.")] = None,
    coach: Annotated[
        str, typer.Option("--coach", metavar="AGENT", help="Who gives hints and reviews.")
    ] = "expert",
) -> None:
    """Play a match in the terminal."""
    from shkobba_agents.specs import load_agent
    from shkobba_app.terminal.match import TerminalMatch
    from shkobba_env.game import Game

    game = Game(rules_from(players, target, rule), seed=seed)
    with closing(load_agent(agent, seed)) as bot, closing(load_agent(coach, seed)) as adviser:
        TerminalMatch(game, bot, adviser).run()
