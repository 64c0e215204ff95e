"""`shkobba insights`."""

from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Seed, Target, count_option, given_rules


def insights(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help="An agent spec.")] = "hard",
    matches: Annotated[
        int, count_option(least=2, most=10**6, help="How many it plays against itself.")
    ] = 40_000,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
) -> None:
    """Report on an agent's cuts, the worth of starting, and its odds by score."""
    from shkobba_app.terminal.results import measure_and_show
    from shkobba_env.inputs import path_of
    from shkobba_eval.display.terminal import pasteable
    from shkobba_eval.reports import insights as study

    rules = given_rules(players, target, rule)
    measure_and_show(
        lambda: study.insights(agent, out=out, matches=matches, rules=rules, seed=seed)
    )
    print(f"The page: {pasteable(path_of(out) / study.PAGE)}")
