"""`shkobba export`."""

from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Target, rules_from


def export(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT [AGENT]",
            help="hard, a run folder, a weights file or an .onnx policy; or two runs, one trained "
            "for two players and one for four.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            "--out", metavar="DIR", help="The folder to write. An earlier export there is replaced."
        ),
    ],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="The name of the npm package.")
    ] = "shkobba-bot",
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
) -> None:
    """Write a bot for an app: an npm package, a script for native apps, and an ONNX model.

    It plays under every rule. Those given here hold for any view that leaves them out.
    """
    from shkobba_app.terminal.console import pasteable, printable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.inputs import path_of
    from shkobba_env.rules import changed_options

    folder, rules, named = path_of(out), rules_from(players, target, rule), " and ".join(agents)
    with Progress(f"Loading {named}") as shown:
        from shkobba_agents.export.agent import NETWORK_FILES
        from shkobba_agents.export.bundle import CHECKED_POSITIONS, export_agent
        from shkobba_agents.export.javascript.package import download_size
        from shkobba_agents.specs import AgentSpec

        remarks = export_agent(agents, folder, rules=rules, name=name, progress=shown.update)

    if (folder / NETWORK_FILES[2]).exists():
        size = f"createBot is {download_size(folder) / 1e3:.0f} kB gzipped"
    else:
        size = f"policy.onnx is {(folder / 'policy.onnx').stat().st_size / 1e6:.2f} MB"
    spec = str(AgentSpec.of_path(folder))
    print(f"Exported {printable(named)} to {pasteable(spec)}: {size}.", *remarks, sep="\n")
    print(f"The graph agrees with Python on {CHECKED_POSITIONS:,} positions from real games.")
    print(f"{pasteable(folder / 'README.md')} shows how to use it.")
    given = (f"--rule={key}={value}".lower() for key, value in changed_options(rules).items())
    print(f"To measure it: {pasteable('shkobba', 'eval', spec, 'counter', *given)}")
