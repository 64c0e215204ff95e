"""A seat's view as a card table for the terminal."""

import os
import sys
from collections.abc import Sequence

from shkobba_env.formats.notation import Move, face_of
from shkobba_env.render.captions import (
    ViewData,
    at_cut,
    counted,
    hand_of,
    last_move,
    middle_cards,
    pile_captions,
    round_caption,
    rules_of,
    scores_now,
)
from shkobba_env.rules import Rules

_CARDS_A_ROW = 10
_RED, _PLAIN = "\x1b[31m", "\x1b[39m"
_IN_ASCII = dict(zip("♦♥♠♣┌┐└┘─│░▶", "dhsc++++-|#>", strict=True))


def wants_colour() -> bool:
    """Whether standard output is a terminal whose user has not turned colours off."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def in_encoding(text: str, encoding: str) -> str:
    """The text with ASCII for each suit symbol and line that the encoding lacks: `7♦` is `7d`."""
    lacking = {
        sign: plain for sign, plain in _IN_ASCII.items() if not sign.encode(encoding, "ignore")
    }
    return text.translate(str.maketrans(lacking))


def table_text(view: ViewData, names: Sequence[str] | None = None, *, colour: bool = False) -> str:
    """The table from a view's plain data, with the viewer's hand last.

    `names` are by seat. With `colour`, red cards get ANSI codes.
    """
    players, viewer = view["rules"]["players"], view["seat"]
    names = names or [f"Seat {seat}" for seat in range(players)]
    others = [(viewer + ahead) % players for ahead in range(1, players)]
    middle = middle_cards(view)

    lines = [f"{round_caption(view)}, {counted(view['deck_size'], 'card')} in the deck"]
    for side in (viewer % 2, 1 - viewer % 2):
        lines += _standing(view, side, names)
    lines += ["", *_hands(view, others, names, colour), "Cut" if at_cut(view) else "Table"]
    for first in range(0, len(middle), _CARDS_A_ROW):
        lines += _card_row(middle[first : first + _CARDS_A_ROW], rules_of(view), colour)
    if not middle:
        lines += ["", "  (empty)", ""]
    lines += [*_hands(view, [viewer], names, colour), *_news(view, names)]
    return "\n".join(line.rstrip() for line in lines)


def _side_name(side: int, names: Sequence[str]) -> str:
    return " & ".join(names[side::2])


def _standing(view: ViewData, side: int, names: Sequence[str]) -> list[str]:
    captions = pile_captions(view, side)
    if "7d" in view["piles"][side]:
        captions[2] += f" ({face_of('7d')})"
    width = max(len(_side_name(each, names)) for each in (0, 1))
    score = scores_now(view)[side]
    return [f"{_side_name(side, names):{width}} {score:2} │ {', '.join(captions)}"]


def _hands(view: ViewData, seats: list[int], names: Sequence[str], colour: bool) -> list[str]:
    """Hands side by side, each under its seat's name. Nothing, if they are all empty."""
    if not any(view["hand_sizes"][seat] for seat in seats):
        return []
    width, lines = 24, [""] * 4
    for seat in seats:
        hand = hand_of(view, seat)
        to_move = seat == view["turn"] and view["winner"] is None
        lines[0] += f"{'▶ ' * to_move + names[seat]:{width - 1}.{width - 1}} "
        for row, text in enumerate(_card_row(hand, rules_of(view), colour), start=1):
            lines[row] += text + " " * (width - 6 * len(hand))
    return [line for line in lines if line.strip()]


def _card_row(cards: Sequence[str | None], rules: Rules, colour: bool) -> list[str]:
    faces = "".join(f"│{_face(card, rules, colour)}│" for card in cards)
    return ["┌────┐" * len(cards), faces, "└────┘" * len(cards)]


def _face(card: str | None, rules: Rules, colour: bool) -> str:
    if card is None:
        return "░░░░"
    face = f" {face_of(card, rules)} "
    return f"{_RED}{face}{_PLAIN}" if colour and card[-1] in "dh" else face


def _news(view: ViewData, names: Sequence[str]) -> list[str]:
    lines = []
    if latest := last_move(view):
        seat, move = latest
        lines.append(f"Last move, by {names[seat]}: {Move.parse(move).pretty(rules_of(view))}")
    if view["winner"] is not None:
        lines.append(f"Match won by {_side_name(view['winner'], names)}")
    elif at_cut(view):
        lines.append(f"Cut by {names[view['turn']]}: keep or throw?")
    return lines
