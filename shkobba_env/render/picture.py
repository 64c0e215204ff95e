"""A seat's view as a picture. Suits are drawn and the font is Pillow's own, not the system's."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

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
from shkobba_env.render.text import table_text

WIDTH, HEIGHT = 880, 640
CARD_WIDTH, CARD_HEIGHT = 68, 98

_FINE = 4
"""Cards are drawn this many times larger and then reduced, which smooths their edges."""

_WOOD, _FELT, _DARK_FELT = "#4a2f1b", "#1c6b45", "#15563a"
_PAPER, _INK, _RED, _BLUE, _GOLD, _CHALK = (
    "#fdfbf4", "#1b1b22", "#c8202f", "#27468c", "#ffd25e", "#e6f2ea",
)  # fmt: skip

# The centre of each hand and the room that it has, by place: bottom, right, top, left.
_HANDS = ((440, 540, 220), (790, 320, 120), (440, 110, 220), (90, 320, 120))
_MIDDLE_ROOM, _CARDS_A_ROW = 540, 8


def table_picture(view: ViewData, bottom: int) -> Image.Image:
    """The table from a view's plain data. Play goes anticlockwise from the seat at the bottom."""
    picture = Image.new("RGB", (WIDTH, HEIGHT), _WOOD)
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((10, 10, WIDTH - 10, HEIGHT - 10), 36, fill=_FELT)
    draw.rounded_rectangle((160, 205, WIDTH - 160, HEIGHT - 205), 24, fill=_DARK_FELT)

    players = view["rules"]["players"]
    for seat in range(players):
        x, y, room = _HANDS[(seat - bottom) % players * 4 // players]
        _lay_cards(picture, view, hand_of(view, seat), x, y, room)
        to_move = seat == view["turn"] and view["winner"] is None
        label = f"Seat {seat} to move" if to_move else f"Seat {seat}"
        draw.text((x, y - 66), label, _GOLD if to_move else _CHALK, _font(17), "mm")

    middle = middle_cards(view)
    half = (len(middle) + 1) // 2
    rows = [middle] if len(middle) < _CARDS_A_ROW else [middle[:half], middle[half:]]
    for index, row in enumerate(rows):
        y = HEIGHT // 2 + 54 * (2 * index + 1 - len(rows))
        _lay_cards(picture, view, row, WIDTH // 2, y, _MIDDLE_ROOM)

    _write_standing(draw, view, bottom % 2, (36, 478))
    _write_standing(draw, view, 1 - bottom % 2, (36, 34))
    draw.text((WIDTH - 36, 34), round_caption(view), _CHALK, _font(17), "ra")
    deck = f"{counted(view['deck_size'], 'card')} in the deck"
    draw.text((WIDTH - 36, 58), deck, _CHALK, _font(15), "ra")
    _write_news(picture, view)
    return picture


def table_html(view: ViewData) -> str:
    """The picture as an element that needs no other file. Its text is there for screen readers."""
    table_picture(view, view["seat"]).save(png := BytesIO(), "png")
    source = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    return f'<img alt="{escape(table_text(view))}" width="{WIDTH * 3 // 4}" src="{source}">'


def _write_standing(
    draw: ImageDraw.ImageDraw, view: ViewData, side: int, corner: tuple[int, int]
) -> None:
    x, y = corner
    draw.text(corner, f"Side {side}: {counted(scores_now(view)[side], 'point')}", _GOLD, _font(20))
    captions = pile_captions(view, side) + ["the seven of diamonds"] * ("7d" in view["piles"][side])
    for index, caption in enumerate(captions):
        draw.text((x, y + 30 + 19 * index), caption, _CHALK, _font(15))


def _write_news(picture: Image.Image, view: ViewData) -> None:
    draw = ImageDraw.Draw(picture)
    if view["winner"] is not None:
        caption = f"Side {view['winner']} wins the match"
        draw.text((WIDTH // 2, 185), caption, _GOLD, _font(22), "mm")
    elif at_cut(view):
        draw.text((WIDTH // 2, 400), "The cut: keep or throw?", _CHALK, _font(18), "mm")
    if latest := last_move(view):
        move = Move.parse(latest[1])
        caption = f"Seat {latest[0]} {'captured' if move.taken else 'laid'}"
        draw.text((730, 474), caption, _CHALK, _font(15), "mm")
        _lay_cards(picture, view, [*move.taken, move.card], 730, 540, 200)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _lay_cards(
    picture: Image.Image, view: ViewData, cards: Sequence[str | None], x: int, y: int, room: int
) -> None:
    """A row centred on a point. The cards overlap if they need more than `room`."""
    step = min(CARD_WIDTH + 8, (room - CARD_WIDTH) // max(1, len(cards) - 1))
    left = x - (CARD_WIDTH + step * (len(cards) - 1)) // 2
    for index, card in enumerate(cards):
        image = _card_image(card, card and face_of(card, rules_of(view))[0])
        picture.paste(image, (left + step * index, y - CARD_HEIGHT // 2), image)


@cache
def _card_image(card: str | None, index: str | None) -> Image.Image:
    """A card with its letter or digit in the corner, or the back of one."""
    width, height = CARD_WIDTH * _FINE, CARD_HEIGHT * _FINE
    image = Image.new("RGBA", (width, height))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, width - 1, height - 1), 28, _PAPER, "#8a8a80", _FINE)
    if card is None or index is None:
        draw.rounded_rectangle((18, 18, width - 19, height - 19), 16, _BLUE)
        for x in range(52, width - 30, 56):
            for y in range(56, height - 30, 56):
                _draw_suit(draw, "d", x, y, 22, "#8fa7dc")
    else:
        colour = _RED if card[-1] in "dh" else _INK
        draw.text((52, 58), index, colour, _font(92), "mm", stroke_width=2)
        _draw_suit(draw, card[-1], 52, 138, 28, colour)
        _draw_suit(draw, card[-1], 160, 260, 84, colour)
    return image.reduce(_FINE)


def _draw_suit(
    draw: ImageDraw.ImageDraw, suit: str, x: float, y: float, radius: float, colour: str
) -> None:
    for outline in _suit_outlines(suit):
        points = complex(x, y) + radius * outline
        draw.polygon([(point.real, point.imag) for point in points], colour)


def _suit_outlines(suit: str) -> list[np.ndarray]:
    """Polygons within the unit square, as complex numbers with the imaginary axis downwards."""
    turn = np.linspace(0, 2 * np.pi, 90)
    rise = 13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)
    heart = 0.9 * np.sin(turn) ** 3 - 1j * (rise + 2.5) / 16
    stem = np.array([0.1j, 0.3 + 1j, -0.3 + 1j])
    leaves = [centre + 0.43 * np.exp(1j * turn) for centre in (-0.52j, -0.47 + 0.2j, 0.47 + 0.2j)]
    return {
        "d": [np.array([-1j, 0.75, 1j, -0.75])],
        "h": [heart],
        "s": [-0.9 * heart - 0.18j, stem],
        "c": [*leaves, 0.25 * np.exp(1j * turn), stem],
    }[suit]
