"""The options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from shkobba_env.rules import Rules

Players = Annotated[
    int | None, typer.Option("--players", metavar="2|4", help="How many play. [default: 2]")
]
Target = Annotated[
    int | None,
    typer.Option("--target", metavar="POINTS", help="The score that wins a match. [default: 11]"),
]
RuleSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="KEY=VALUE", help="Set a rule, such as cut_shown=false. Repeatable."
    ),
]
Seed = Annotated[
    int, typer.Option("--seed", min=0, metavar="S", help="Decides deals and agents' choices.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def rules_from(players: int | None, target: int | None, settings: list[str] | None) -> "Rules":
    """The rules that `--players`, `--target` and `--rule` ask for."""
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.rules import Rules

    given = {"players": players, "target": target}
    options: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    for setting in settings or []:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ShkobbaError(
                f'write --rule as KEY=VALUE, as in cut_shown=false, not "{setting}".'
            )
        key = key.replace("-", "_")
        value = (
            int(text) if text.isdecimal() and len(text) < 10 else _TRUTHS.get(text.lower(), text)
        )
        if options.setdefault(key, value) != value:
            raise ShkobbaError(f'the rule "{key}" is given twice, with different values.')
    return Rules.from_dict(options)
