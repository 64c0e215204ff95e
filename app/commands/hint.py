"""`shkobba hint`."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from shkobba_app.options import (
    AsJson,
    Players,
    RuleSettings,
    Target,
    count_option,
    given_rules,
    seed_option,
)

if TYPE_CHECKING:
    from shkobba_env.engine.records import Records


def _cards_option(help: str) -> Any:
    return typer.Option(metavar="CARDS", help=help)


def _pair_option(help: str) -> Any:
    return typer.Option(metavar="OURS-THEIRS", help=help)


def hint(
    context: typer.Context,
    view_file: Annotated[
        str | None,
        typer.Argument(metavar="[VIEW_FILE]", help="A view or a game record; - is standard input."),
    ] = None,
    hand: Annotated[str | None, _cards_option('Your cards, such as "7d 5c Kh".')] = None,
    table: Annotated[str | None, _cards_option('The cards on the table, or "".')] = None,
    ours: Annotated[str | None, _cards_option("Cards that your side has captured.")] = None,
    theirs: Annotated[str | None, _cards_option("Cards that the other side has captured.")] = None,
    pile_sizes: Annotated[str | None, _pair_option("How many cards each side has taken.")] = None,
    scores: Annotated[str | None, _pair_option("The match score before this round.")] = None,
    shkobbas: Annotated[str | None, _pair_option("This round's shkobbas. [default: 0-0]")] = None,
    deal: Annotated[int | None, count_option(help="Which deal of the round, from 1.")] = None,
    order: Annotated[int | None, count_option(help="1 if you play first in each deal.")] = None,
    last_capture: Annotated[
        Literal["ours", "theirs"] | None, typer.Option(help="Which side captured last.")
    ] = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    agent: Annotated[
        str, typer.Option("--agent", metavar="AGENT", help="Whose opinion to ask.")
    ] = "hard",
    seed: Annotated[int, seed_option("Decides what is sampled.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Advise a move and say why. Give --hand and --table, or a file with a whole view.

    With --hand, whatever you leave out is sampled at random.
    """
    with _without_collections():
        from shkobba_agents.agent import read_turn
        from shkobba_agents.hints.ratings import rate_on_average
        from shkobba_agents.hints.remembered import Remembered
        from shkobba_agents.loading.house_rules import rules_for
        from shkobba_agents.loading.recipes import load_agent
        from shkobba_app.terminal.streams import tell
        from shkobba_env.errors import ShkobbaError
        from shkobba_env.formats.json_input import file_name, located, read_json
        from shkobba_env.formats.positions import read_legal
        from shkobba_env.rules import rules_from_record
        from shkobba_env.system.output import prints_to_stderr

    house, listed = rules_for([agent], given_rules(players, target, rule)), None
    if view_file is not None:
        for key, value in context.params.items():
            if key not in ("view_file", "agent", "seed", "as_json") and value not in (None, (), []):
                raise ShkobbaError(f"`{key}` can't be given with a view file, which says it all.")
        view = read_json(view_file)
        with located(file_name(view_file)):
            if isinstance(view, dict) and "rounds" in view and "hand" not in view:
                from shkobba_eval.records.replay import replay_record

                view = replay_record(view, house).view()
            views = read_turn(view, house)
            listed = read_legal(view, views)
    elif hand is None or table is None:
        raise ShkobbaError('give a view file, or both --hand "7d 5c Kh" and --table "3s 4h 9c".')
    else:
        remembered = Remembered(
            house,
            _cards(hand),
            _cards(table),
            piles=(_cards(ours), _cards(theirs)),
            pile_sizes=_pair("--pile-sizes", pile_sizes),
            scores=_pair("--scores", scores),
            shkobbas=_pair("--shkobbas", shkobbas) or (0, 0),
            deal=deal,
            order=order,
            last_capturer=None if last_capture is None else int(last_capture == "theirs"),
        )
        views = remembered.sample_views(seed)

    with prints_to_stderr(), closing(load_agent(agent, seed=seed)) as adviser:
        rated = rate_on_average(adviser, views, listed)
    note = "" if view_file else _what_was_sampled(views)
    if as_json:
        print(json.dumps([each.to_dict() for each in rated], indent=2))
        if note:
            tell(note)
    else:
        from shkobba_app.terminal.move_display import hint_tables
        from shkobba_eval.display.terminal import console

        rules = rules_from_record(views[0]["state"]["rules"])
        console().print(hint_tables(rated, rules), *([f"\n{note}"] if note else []))


def _cards(text: str | None) -> list[str]:
    return re.findall(r"[^\s,;،]+", text or "")


def _pair(option: str, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (numbers := re.fullmatch(r"\s*(\d{1,5})[\s,:/–-]+(\d{1,5})\s*", text)):
        raise typer.BadParameter("give two numbers, yours first, such as 7-9.", param_hint=option)
    return int(numbers[1]), int(numbers[2])


def _what_was_sampled(views: "Records") -> str:
    """Only what differs between the views: much that was left out follows from the rest."""
    fields = {
        "deck_size": "the deal (--deal)",
        "starter": "the order of play (--order)",
        "scores": "the scores (--scores)",
        "piles": "the captured cards (--ours, --theirs, --pile-sizes)",
        "last_capturer": "who captured last (--last-capture)",
    }
    states = views["state"]
    unknown = ", ".join(fields[key] for key in fields if (states[key] != states[key][0]).any())
    return unknown and f"The mean of {len(views)} sampled positions. Unknown: {unknown}."


@contextmanager
def _without_collections() -> Iterator[None]:
    """Start sooner: what imports make lives until the exit, so the garbage collector skips it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
