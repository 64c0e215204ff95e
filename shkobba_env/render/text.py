"""A seat's view as a card table for the terminal."""

import os
import sys
from collections.abc import Iterable, Sequence

from shkobba_env.engine.records import HAND_SIZE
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
_CARD_WIDTH, _NARROW_CARD_WIDTH, _HAND_ROOM = 6, 4, 24  # columns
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


def table_text(
    view: ViewData, names: Sequence[str] | None = None, *, colour: bool = False, width: int = 80
) -> str:
    """The table from a view's plain data, with the viewer's hand last.

    `names` are by seat. With `colour`, red cards get ANSI codes. It fits a `width` from 40 up.
    """
    players, viewer = view["rules"]["players"], view["seat"]
    names = names or [f"Seat {seat}" for seat in range(players)]
    others = [(viewer + ahead) % players for ahead in range(1, players)]
    middle, in_a_row = middle_cards(view), min(_CARDS_A_ROW, width // _CARD_WIDTH)

    deck = f"{counted(view['deck_size'], 'card')} in the deck"
    lines = in_lines([f"{round_caption(view)},", deck], width)
    for side in (viewer % 2, 1 - viewer % 2):
        lines += _standing(view, side, names, width)
    lines += ["", *_hands(view, others, names, colour, width), "Cut" if at_cut(view) else "Table"]
    for first in range(0, len(middle), in_a_row):
        lines += _card_row(middle[first : first + in_a_row], rules_of(view), colour)
    if not middle:
        lines += ["", "  (empty)", ""]
    lines += [*_hands(view, [viewer], names, colour, width), *_news(view, names)]
    return "\n".join(line.rstrip() for line in lines)


def in_lines(phrases: Iterable[str], width: int, gap: str = " ") -> list[str]:
    """The phrases, as many to a line as fit. None is broken."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(lines[-1] + gap + phrase) <= width:
            lines[-1] += gap + phrase
        else:
            lines.append(phrase)
    return lines


def _side_name(side: int, names: Sequence[str]) -> str:
    return " & ".join(names[side::2])


def _standing(view: ViewData, side: int, names: Sequence[str], width: int) -> list[str]:
    captions = pile_captions(view, side)
    if "7d" in view["piles"][side]:
        captions[2] += f" ({face_of('7d')})"
    longest = max(len(_side_name(each, names)) for each in (0, 1))
    head = f"{_side_name(side, names):{longest}} {scores_now(view)[side]:2}"
    lines = in_lines(captions, width - len(f"{head} │ "), ", ")
    return [f"{'' if row else head:{len(head)}} │ {line}" for row, line in enumerate(lines)]


def _hands(
    view: ViewData, seats: list[int], names: Sequence[str], colour: bool, width: int
) -> list[str]:
    """Hands side by side, each under its seat's name. Nothing, if they are all empty."""
    if not any(view["hand_sizes"][seat] for seat in seats):
        return []
    room, lines = min(_HAND_ROOM, width // len(seats)), [""] * 4
    card_width = _CARD_WIDTH if room > HAND_SIZE * _CARD_WIDTH else _NARROW_CARD_WIDTH
    for seat in seats:
        hand = hand_of(view, seat)
        to_move = seat == view["turn"] and view["winner"] is None
        lines[0] += f"{'▶ ' * to_move + names[seat]:{room - 1}.{room - 1}} "
        for row, text in enumerate(_card_row(hand, rules_of(view), colour, card_width), start=1):
            lines[row] += text + " " * (room - card_width * len(hand))
    return [line for line in lines if line.strip()]


def _card_row(
    cards: Sequence[str | None], rules: Rules, colour: bool, card_width: int = _CARD_WIDTH
) -> list[str]:
    inside = card_width - 2
    faces = "".join(f"│{_face(card, rules, colour, inside)}│" for card in cards)
    return [f"┌{'─' * inside}┐" * len(cards), faces, f"└{'─' * inside}┘" * len(cards)]


def _face(card: str | None, rules: Rules, colour: bool, width: int) -> str:
    if card is None:
        return "░" * width
    face = face_of(card, rules).center(width)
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
