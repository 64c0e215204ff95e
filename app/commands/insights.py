"""`shkobba insights`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Seed, Target, rules_from


def insights(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help="An agent spec.")] = "hard",
    matches: Annotated[
        int, typer.Option(min=2, max=10**6, metavar="N", help="How many it plays against itself.")
    ] = 40_000,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
) -> None:
    """Draw what an agent has learnt, from its own matches."""
    from shkobba_agents.specs import load_agent
    from shkobba_app.terminal.console import console, printable
    from shkobba_env.errors import ShkobbaError, attempt
    from shkobba_eval.reports.insight_page import page_files
    from shkobba_eval.reports.insights import study

    rules, out = rules_from(players, target, rule), out.expanduser()
    with closing(load_agent(agent)) as player, attempt(f"write to {out}"):
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise ShkobbaError(f"{out} holds other files. Give --out a new or empty folder.")
        with console(stderr=True).status(f"Playing {matches:,} matches"):
            studied = study(player, rules, matches, seed)
        for name, content in page_files(studied, agent, seed).items():
            (out / name).write_bytes(content)
    print(printable(f"The page is {out / 'README.md'}."))
