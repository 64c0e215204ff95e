"""`shkobba insights`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Seed, Target, count_option, rules_from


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
    from shkobba_agents.specs import load_agent
    from shkobba_app.terminal.console import pasteable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.errors import ShkobbaError, attempt
    from shkobba_env.inputs import path_of
    from shkobba_env.system.files import prepare_folder, replace_files
    from shkobba_env.system.output import prints_to_stderr
    from shkobba_eval.reports.insights import PAGE, page_files, study

    rules, out = rules_from(players, target, rule), path_of(out)
    with prints_to_stderr(), closing(load_agent(agent)) as player:
        with attempt(f"write to {out}"):
            prepare_folder(out)
            if any(out.iterdir()):
                raise ShkobbaError(f"{out} holds other files. Give --out a new or empty folder.")
        with Progress(text := f"Playing {matches:,} matches") as shown:
            studied = study(player, rules, matches, seed, lambda n: shown.update(text, n, matches))
    files = page_files(studied, agent, seed)
    with attempt(f"write to {out}"):
        replace_files({out / name: content for name, content in files.items()})
    print(f"The page: {pasteable(out / PAGE)}")
