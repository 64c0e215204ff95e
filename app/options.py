"""The options that several commands share."""

import re
from collections import Counter
from contextlib import suppress
from contextvars import ContextVar
from math import inf
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

_KEYWORD = re.compile(r'`(?P<name>[a-z_]+)(=True|="?(?P<value>[^`"]+)"?)?`')
_flags: ContextVar[frozenset[str]] = ContextVar("flags", default=frozenset())


class Command(TyperCommand):
    """It refuses an option that is repeated by mistake, and its errors name flags, not keywords."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                advice = "Give it once. A value with spaces goes in quotes."
                ctx.fail(f"{option.opts[0]} is given {times} times. {advice}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        from shkobba_env.errors import ShkobbaError

        before = _flags.set(frozenset(flag for each in self.params for flag in each.opts))
        try:
            return super().invoke(ctx)
        except ShkobbaError as error:
            error.args = (as_flags(str(error)),)
            raise
        finally:
            _flags.reset(before)


def as_flags(text: str) -> str:
    """A message for Python, reworded for the command that is running.

    `resume=True` in backticks becomes --resume, `out` --out, and `method="exact"` --method exact.
    """

    def reworded(keyword: re.Match[str]) -> str:
        flag = f"--{keyword['name'].replace('_', '-')}"
        return f"{flag} {keyword['value'] or ''}".strip() if flag in _flags.get() else keyword[0]

    return _KEYWORD.sub(reworded, text)


def count_option(
    *names: str, help: str, metavar: str = "N", least: float = -inf, most: float = inf
) -> Any:
    """An option for a whole number, which may be written as in a config: 10000, 1e4 or 10,000."""

    def parse(text: str) -> int:
        try:
            number = _count(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        if not isinstance(number, int):
            raise typer.BadParameter(f"{text!r} is not a whole number, such as 2000 or 1e4.")
        if not least <= number <= most:
            bounds = f"{least:,} or more" if most == inf else f"from {least:,} to {most:,}"
            raise typer.BadParameter(f"it must be {bounds}, not {text}.")
        return number

    return typer.Option(*names, parser=parse, metavar=metavar, help=help)


def _count(text: str) -> int | str:
    with suppress(ValueError):
        return int(text)
    from shkobba_env.inputs import parse_count

    return parse_count(text)


def seed_option(help: str) -> Any:
    return count_option("--seed", metavar="S", least=0, help=help)


Players = Annotated[
    int | None, count_option("--players", metavar="2|4", help="How many play. [default: 2]")
]
Target = Annotated[
    int | None,
    count_option("--target", metavar="POINTS", help="The score that wins a match. [default: 11]"),
]
RuleSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="KEY=VALUE", help="Set a rule, such as win_by=2 or cut=false. Repeatable."
    ),
]
Seed = Annotated[int, seed_option("Decides the shuffles and the agents' random choices.")]
Workers = Annotated[
    int | None, count_option("--workers", help="Processes to play in. [default: one a core]")
]
MoveTimeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="How long a cmd: bot may take for a move. [default: 10]"),
]
EpisodeKind = Annotated[
    Literal["round", "endgame"] | None,
    typer.Option(
        "--episode",
        case_sensitive=False,
        help="Whole rounds, or the fifth deal from one position. [default: endgame if an agent "
        "was trained on one]",
    ),
]
Position = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Where the endgame starts: a JSON file, or a shipped name."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def given_rules(
    players: int | None, target: int | None, settings: list[str] | None
) -> dict[str, object]:
    """The rules that `--players`, `--target` and `--rule` set, and no others."""
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.rules import OPTIONS
    from shkobba_env.system.text import TRUTHS

    given = {"players": players, "target": target}
    options: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    for setting in settings or []:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            known = ", ".join(f"{option.name} ({option.wanted})" for option in OPTIONS)
            raise ShkobbaError(f'write --rule as KEY=VALUE, not "{setting}". The keys: {known}.')
        key, value = key.lower().replace("-", "_"), TRUTHS.get(text.lower(), _count(text))
        if options.setdefault(key, value) != value:
            raise ShkobbaError(f'the rule "{key}" is given twice, with different values.')
    return options
