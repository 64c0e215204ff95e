"""The `shkobba` command.

Each command is a function in a module of its own. It imports the engine and the libraries when it
runs, so that `--help` and a mistyped option answer at once.
"""

import sys
from pkgutil import resolve_name

import typer

COMMANDS = {
    "train": "shkobba_app.train_command:train",
    "exploit": "shkobba_app.exploit_command:exploit",
    "eval": "shkobba_app.eval_command:evaluate",
    "play": "shkobba_app.play_command:play",
    "hint": "shkobba_app.hint_command:hint",
    "replay": "shkobba_app.replay_command:replay",
    "insights": "shkobba_app.insights_command:insights",
    "export": "shkobba_app.export_command:export",
    "bot": "shkobba_app.bot_command:bot",
    "bench": "shkobba_app.bench_command:bench",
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
        from shkobba_app.terminal import printable
        from shkobba_env.errors import ShkobbaError

        if not isinstance(error, ShkobbaError):
            raise
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(USER_MISTAKE)
