"""The options that several commands share."""

from collections.abc import Mapping
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from shkobba_env.rules import Rules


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
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def refuse_given(options: Mapping[str, object], reason: str) -> None:
    """Refuse the first of these options that was given, where it would have no effect."""
    from shkobba_env.errors import ShkobbaError

    for name, value in options.items():
        if value is not None and value is not False:
            raise ShkobbaError(f"{name} {reason}.")


def rules_from(
    players: int | None, target: int | None, settings: list[str] | None, base: "Rules | None" = None
) -> "Rules":
    """The rules that `--players`, `--target` and `--rule` make of `base`, or of the defaults."""
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.rules import OPTIONS, Rules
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
    return Rules.from_dict((base.to_dict() if base else {}) | options)
