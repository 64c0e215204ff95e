"""The words on a drawn table, shared by the text and the picture, from a view's plain data."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from shkobba_env.engine.records import NOBODY, RESULT
from shkobba_env.engine.scoring import score_round
from shkobba_env.formats.positions import read_view
from shkobba_env.rules import Rules

ViewData: TypeAlias = Mapping[str, Any]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def rules_of(view: ViewData) -> Rules:
    return Rules.from_dict(view["rules"])


def round_caption(view: ViewData) -> str:
    rules = rules_of(view)
    lead = f", win by {rules.win_by}" if rules.win_by > 1 else ""
    return f"Round {view['round'] + 1}, match to {rules.target}{lead}"


def scores_now(view: ViewData) -> list[int]:
    """The match score by side. A won view holds the score before its last round, so add that."""
    if view["winner"] is None:
        return view["scores"]
    result = np.zeros(1, dtype=RESULT)[0]
    score_round(read_view(view)[0]["state"], result)
    points = result["points"].astype(int) * (result["ten_diamonds"] == NOBODY)
    return (points + view["scores"]).tolist()


def pile_captions(view: ViewData, side: int) -> list[str]:
    """What a side has captured towards each of the round's points."""
    pile = view["piles"][side]
    return [
        counted(len(pile), "card"),
        counted(sum(card.endswith("d") for card in pile), "diamond"),
        counted(sum(card.startswith("7") for card in pile), "seven"),
        counted(view["shkobbas"][side], "shkobba"),
    ]


def at_cut(view: ViewData) -> bool:
    return view["cut"] is not None and view["cut"]["choice"] is None


def middle_cards(view: ViewData) -> list[str | None]:
    """The table's cards, or else the cut card while it waits for the choice. None is face down."""
    return [view["cut"]["card"]] if at_cut(view) else view["table"]


def hand_of(view: ViewData, seat: int) -> list[str | None]:
    """A seat's cards as the viewer knows them: its own, and a kept cut card that is still held."""
    if seat == view["seat"]:
        return view["hand"]
    hand: list[str | None] = [None] * view["hand_sizes"][seat]
    if seat == view["starter"] and hand and view["cut"] and view["cut"]["choice"] == "keep":
        card = view["cut"]["card"]
        if not any(card in cards for cards in (view["table"], *view["piles"])):
            hand[0] = card
    return hand


def last_move(view: ViewData) -> tuple[int, str] | None:
    """The seat that made the round's latest card move, and the move."""
    if not view["moves"]:
        return None
    return (view["turn"] - 1) % view["rules"]["players"], view["moves"][-1]
