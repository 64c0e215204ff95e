"""`shkobba export`."""

from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import Players, RuleSettings, Target, given_rules


def export(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT [AGENT]",
            help="A level, a run folder, a weights file or an .onnx policy; or two runs, one "
            "trained for two players and one for four.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            "--out", metavar="DIR", help="The folder to write. An earlier export there is replaced."
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The npm package's. [default: shkobba-bot]"),
    ] = None,
    package_version: Annotated[
        str | None, typer.Option(metavar="X.Y.Z", help="The npm package's. [default: Shkobba's]")
    ] = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
) -> None:
    """Write a bot for an app: an npm package, a script for native apps, and an ONNX model.

    It plays under every rule. Those given here hold wherever a view or a record leaves them out.
    """
    from shkobba_env.inputs import path_of
    from shkobba_env.system.text import printable
    from shkobba_eval.display.progress import Progress
    from shkobba_eval.display.terminal import pasteable

    folder, rules, named = path_of(out), given_rules(players, target, rule), " and ".join(agents)
    with Progress(f"Loading {named}") as shown:
        from shkobba_agents.export.bundle import CHECKED_POSITIONS, export_agent
        from shkobba_agents.export.javascript.package import download_size
        from shkobba_agents.loading.exports.agent import NETWORK_FILES
        from shkobba_agents.loading.specs import AgentSpec

        remarks = export_agent(
            agents,
            folder,
            rules=rules,
            name=name,
            package_version=package_version,
            progress=shown.update,
        )

    if (folder / NETWORK_FILES[2]).exists():
        size = f"createBot is {download_size(folder) / 1e3:.0f} kB gzipped"
    else:
        size = f"policy.onnx is {(folder / 'policy.onnx').stat().st_size / 1e6:.2f} MB"
    spec = str(AgentSpec.of_path(folder))
    print(f"Exported {printable(named)} to {pasteable(spec)}: {size}.", *remarks, sep="\n")
    print(f"The graph agrees with Python on {CHECKED_POSITIONS:,} positions from real games.")
    print(f"{pasteable(folder / 'README.md')} shows how to use it.")
    print(f"To measure it: {pasteable('shkobba', 'eval', spec, 'counter')}")
