"""`shkobba export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT", help="hard, a run folder, a weights file or an .onnx policy."
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            "--out", metavar="DIR", help="The folder to write. An earlier export there is replaced."
        ),
    ],
) -> None:
    """Write an ONNX model and a JavaScript module for an app."""
    from shkobba_app.terminal.console import pasteable, printable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.inputs import path_of

    folder = path_of(out)
    with Progress(f"Loading {agent}") as shown:
        from shkobba_agents.export.bundle import CHECKED_POSITIONS, export_agent
        from shkobba_agents.specs import AgentSpec

        export_agent(agent, folder, progress=shown.update)

    size = sum((folder / name).stat().st_size for name in ("policy.onnx", "bot.mjs"))
    spec = str(AgentSpec.of_path(folder))
    print(
        f"Exported {printable(agent)} to {pasteable(spec)}: "
        f"policy.onnx and bot.mjs, {size / 1e6:.2f} MB."
    )
    print(f"It agrees with Python on {CHECKED_POSITIONS:,} positions from real games.")
    print(f"{pasteable(folder / 'README.md')} shows how to use it.")
    print(f"To measure it: {pasteable('shkobba', 'eval', spec, 'counter')}")
