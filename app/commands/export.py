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
    """Write a bot for an app: an npm package, with an ONNX model in it."""
    from shkobba_app.terminal.console import pasteable, printable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.inputs import path_of

    folder = path_of(out)
    with Progress(f"Loading {agent}") as shown:
        from shkobba_agents.export.bundle import CHECKED_POSITIONS, export_agent
        from shkobba_agents.export.folder import names_taken
        from shkobba_agents.specs import AgentSpec

        export_agent(agent, folder, progress=shown.update)

    spec = str(AgentSpec.of_path(folder))
    print(f"Exported {printable(agent)} to {pasteable(spec)}: {_contents(folder)}.")
    if taken := names_taken(folder):
        print(f"Left as it was, since it is not from an export: {', '.join(taken)}.")
    print(f"The graph agrees with Python on {CHECKED_POSITIONS:,} positions from real games.")
    print(f"{pasteable(folder / 'README.md')} shows how to use it.")
    print(f"To measure it: {pasteable('shkobba', 'eval', spec, 'counter')}")


def _contents(folder: Path) -> str:
    from shkobba_agents.export.folder import has_entry
    from shkobba_agents.export.javascript.package import download_size

    size = sum((folder / name).stat().st_size for name in ("policy.onnx", "bot.mjs"))
    graph = f"policy.onnx and bot.mjs, {size / 1e6:.2f} MB, which need an ONNX runtime"
    if not has_entry(folder):
        return f"only {graph}. For createBot, choose a folder of its own"
    if (download := download_size(folder)) is None:
        return f"{graph}. A model of your own needs loadBot, not createBot"
    return f"index.mjs, {download / 1e3:.0f} kB gzipped with all that it imports; and {graph}"
