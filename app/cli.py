"""The `shkobba` command.

Each command is a function in a module of its own. It imports the engine and the libraries when it
runs, so that `--help` and a mistyped option answer at once.
"""

import sys
from pkgutil import resolve_name

import typer

COMMANDS = {
    "train": "shkobba_app.commands.train:train",
    "exploit": "shkobba_app.commands.exploit:exploit",
    "eval": "shkobba_app.commands.evaluate:evaluate",
    "play": "shkobba_app.commands.play:play",
    "hint": "shkobba_app.commands.hint:hint",
    "replay": "shkobba_app.commands.replay:replay",
    "insights": "shkobba_app.commands.insights:insights",
    "export": "shkobba_app.commands.export:export",
    "bot": "shkobba_app.commands.bot:bot",
    "bench": "shkobba_app.commands.bench:bench",
}

USER_MISTAKE = 2


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_shkobba)
    for name, function in COMMANDS.items():
        app.command(name)(resolve_name(function))
    return app


def _shkobba() -> None:
    """A self-play laboratory for Shkobba, Tunisia's card game."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. A user's mistake exits with status 2 and its message."""
    try:
        build_app()(arguments, prog_name="shkobba")
    except ValueError as error:
        from shkobba_app.terminal.console import printable
        from shkobba_env.errors import ShkobbaError

        if not isinstance(error, ShkobbaError):
            raise
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(USER_MISTAKE)
