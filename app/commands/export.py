"""`shkobba export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="hard, a run folder or a weights file.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            "--out", metavar="DIR", help="The folder to write. An earlier export there is replaced."
        ),
    ],
) -> None:
    """Write an ONNX model and a JavaScript module for an app."""
    from shkobba_app.terminal.console import console, printable

    folder = out.expanduser()
    with console(stderr=True).status("Building the graph and checking it on real positions…"):
        from shkobba_agents.export import bundle

        bundle.export(agent, folder)

    size = sum((folder / name).stat().st_size for name in ("policy.onnx", "bot.mjs"))
    print(printable(f"Exported {agent} to {folder}: policy.onnx and bot.mjs, {size / 1e6:.2f} MB."))
    print(f"It agrees with Python on {bundle.CHECKED_POSITIONS:,} positions from real games.")
    print(printable(f"{folder / 'README.md'} shows how to use it."))
