"""`shkobba play`."""

from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Target, given_rules, seed_option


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
    record: Annotated[
        str | None, typer.Option(metavar="FILE", help="Add the match to a file of game records.")
    ] = None,
    name: Annotated[str, typer.Option(help="Your name in the record.")] = "you",
) -> None:
    """Play a match in the terminal."""
    from shkobba_agents.loading.recipes import Recipe
    from shkobba_app.terminal.failures import termination_as_interrupt
    from shkobba_app.terminal.match import TerminalMatch
    from shkobba_env.game import Game
    from shkobba_env.inputs import path_of
    from shkobba_eval.keywords import rules_among
    from shkobba_eval.records.record_file import add_games
    from shkobba_eval.records.recorder import Recorder

    recipes = Recipe.of(agent, players), Recipe.of(coach, players)
    game = Game(rules_among(recipes, given_rules(players, target, rule)), seed=seed)
    recorder = Recorder(game.records, game.rules)
    names = [name, *[agent] * (game.rules.players - 1)]
    with (
        recipes[0].playing(seed) as bot,
        recipes[1].playing(seed) as adviser,
        termination_as_interrupt(),
    ):
        if record is not None:
            add_games(path_of(record), "")  # A bad file is refused before the match.
        try:
            TerminalMatch(game, recorder, bot, adviser).run()
        finally:
            if record is not None:
                add_games(path_of(record), recorder.line(0, names))
