"""The `shkobba` command.

Each command is a function in a module of its own. It imports the engine and the libraries when it
runs, so that `--help` and a mistyped option answer at once.
"""

import signal
import sys
from typing import TYPE_CHECKING, Annotated

from shkobba_app.terminal.failures import explained
from shkobba_app.terminal.streams import drop_unwritable_output, write_any_text

if TYPE_CHECKING:
    import typer

COMMANDS = {
    "train": "shkobba_app.commands.train:train",
    "sweep": "shkobba_app.commands.sweep:sweep",
    "compare": "shkobba_app.commands.compare:compare",
    "exploit": "shkobba_app.commands.exploit:exploit",
    "eval": "shkobba_app.commands.evaluate:evaluate",
    "rate": "shkobba_app.commands.rate:rate",
    "play": "shkobba_app.commands.play:play",
    "hint": "shkobba_app.commands.hint:hint",
    "replay": "shkobba_app.commands.replay:replay",
    "insights": "shkobba_app.commands.insights:insights",
    "export": "shkobba_app.commands.export:export",
    "bot": "shkobba_app.commands.bot:bot",
    "compile": "shkobba_app.commands.compile:compile_everything",
}


def build_app() -> "typer.Typer":
    from pkgutil import resolve_name

    import typer  # Here, where Ctrl-C is already taken care of.

    from shkobba_app.options import Command

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    flag = typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")

    @app.callback()
    def shkobba(version: Annotated[bool, flag] = False) -> None:
        """A self-play laboratory for Shkobba, Tunisia's card game."""

    for name, function in COMMANDS.items():
        app.command(name, cls=Command)(resolve_name(function))
    return app


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"shkobba {version('shkobba')}")
        sys.exit(0)


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. A user's mistake exits with status 2 and its message."""
    try:
        with explained():
            write_any_text()
            try:
                build_app()(arguments, prog_name="shkobba")
            finally:
                if sys.stdout:
                    sys.stdout.flush()  # A full disk may show only now.
    finally:
        if arguments is None and callable(signal.getsignal(signal.SIGINT)):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # The libraries take a while to unload.
        drop_unwritable_output()
        if arguments is None and (output := sys.modules.get("shkobba_env.system.output")):
            output.give_up_stdout()  # Users' code may still print as the process ends.
