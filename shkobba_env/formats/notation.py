"""Cards and moves as text: `7d:3s+4h` for programs, `7♦ takes 3♠ 4♥` for people."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, Self

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, SUITS, cards_in
from shkobba_env.engine.moves import KEEP, THROW
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

_FACES = {False: "A234567JQK", True: "A234567QJK"}  # by the rule `queen_is_eight`
SUIT_SYMBOLS = "♦♥♠♣"

CARD_TEXTS = tuple(f"{card // 4 + 1}{SUITS[card % 4]}" for card in range(DECK_SIZE))
"""Each card's form for programs."""

MAX_TEXT = 400
"""More characters than any card or move needs, however it is spaced."""

_A_MOVE = 'a move, such as "7d:3s+4h"'
_CUT_MOVES = {"keep": KEEP, "throw": THROW}
_CUT_TEXTS = {code: text for text, code in _CUT_MOVES.items()}
_NUMBERED = {text: card for card, text in enumerate(CARD_TEXTS)}
_AS_SET = {text: 1 << card for text, card in _NUMBERED.items()}
_CARDS = {
    queen_is_eight: _NUMBERED
    | {letters[card // 4].lower() + SUITS[card % 4]: card for card in range(DECK_SIZE)}
    for queen_is_eight, letters in _FACES.items()
}
_PLAIN_FORMS = str.maketrans("♦♢♥♡❤♠♤♣♧", "ddhhhsscc", "\ufe0e\ufe0f")


def _queen_is_eight(rules: Rules | None) -> bool:
    return rules is not None and rules.queen_is_eight


def _tidy(text: Any, what: str) -> str:
    """Text without case, spaces, invisible marks, suit symbols or other scripts' digits."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise ShkobbaError(f"{brief(text)} is not {what}.")
    return "".join(
        str(unicodedata.decimal(letter, letter))
        for letter in unicodedata.normalize("NFKC", text).lower().translate(_PLAIN_FORMS)
        if not letter.isspace() and unicodedata.category(letter) != "Cf"
    )


def parse_card(text: Any, rules: Rules | None = None) -> int:
    """The number of a card, from any of its text forms. The rules say which value `Q` is."""
    if isinstance(text, str) and text in _NUMBERED:
        return _NUMBERED[text]
    card = _CARDS[_queen_is_eight(rules)].get(_tidy(text, 'a card, such as "7d"'))
    if card is None:
        raise ShkobbaError(
            f"{brief(text)} is not a card. Write a value (1 to 10, or A, J, Q, K) "
            "and then a suit (d, h, s, c), such as 7d."
        )
    return card


def parse_cards(texts: Sequence[Any], rules: Rules | None = None) -> int:
    """A set of cards, from their text forms in any order."""
    with suppress(KeyError, TypeError):  # Programs write the plain form, which needs no tidying.
        size, cards = len(texts), sum(map(_AS_SET.__getitem__, texts))
        if cards.bit_count() == size:
            return cards
    cards = 0
    for card in (parse_card(text, rules) for text in texts):
        if cards >> card & 1:
            raise ShkobbaError(f"{CARD_TEXTS[card]} is there twice.")
        cards |= 1 << card
    return cards


def card_texts(cards: int) -> list[str]:
    """A set of cards for programs, by value and then by suit."""
    return [CARD_TEXTS[card] for card in cards_in(cards)]


def faces(rules: Rules | None = None) -> str:
    """The letter or digit that people see for each value from 1 to 10."""
    return _FACES[_queen_is_eight(rules)]


def face_of(card: str, rules: Rules | None = None) -> str:
    """A card for people: `9h` is `Q♥`, or `J♥` where the queen is 8."""
    value, suit = divmod(parse_card(card, rules), 4)
    return faces(rules)[value] + SUIT_SYMBOLS[suit]


def join_move(card: int, taken: int) -> int:
    return card << DECK_SIZE | taken


def split_move(code: int) -> tuple[int, int]:
    """The card that a card move plays, and the set that it takes."""
    return code >> DECK_SIZE, code & ALL_CARDS


def move_text(code: int) -> str:
    """A move for programs."""
    if code in _CUT_TEXTS:
        return _CUT_TEXTS[code]
    card, taken = split_move(code)
    return f"{CARD_TEXTS[card]}:{'+'.join(card_texts(taken))}" if taken else CARD_TEXTS[card]


@dataclass(frozen=True, order=True, slots=True)
class Move:
    """A move with exact cards. `str(move)` is its text: `4h`, `7d:3s+4h`, `keep` or `throw`."""

    code: int
    """The integer that stands for the move in compiled code."""

    def __post_init__(self) -> None:
        if not isinstance(self.code, int) or not (0 <= self.code <= KEEP or self.code == THROW):
            raise ShkobbaError(
                f"{brief(self.code)} is not a move's code. To read text, use Move.parse."
            )

    @classmethod
    def from_code(cls, code: int) -> Self:
        return cls(int(code))

    @classmethod
    def parse(cls, text: "str | Move", rules: Rules | None = None) -> Self:
        """The move that a text names. Whether it is legal is for a game to say.

        The rules matter only for which values `J` and `Q` are.
        """
        return cls(parse_move(text, rules))

    @property
    def card(self) -> str | None:
        """The card played, or None for `keep` and `throw`."""
        return None if self.code in _CUT_TEXTS else CARD_TEXTS[split_move(self.code)[0]]

    @property
    def taken(self) -> tuple[str, ...]:
        """The table cards that it takes."""
        return tuple(card_texts(split_move(self.code)[1]))

    def pretty(self, rules: Rules | None = None) -> str:
        """The move for people: `7♦ takes 3♠ 4♥`, `Q♥`, `keep` or `throw`."""
        if self.card is None:
            return str(self)
        played, *taken = (face_of(card, rules) for card in (self.card, *self.taken))
        return f"{played} takes {' '.join(taken)}" if taken else played

    def __str__(self) -> str:
        return move_text(self.code)

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"


def parse_move(text: Any, rules: Rules | None = None) -> int:
    """The code of a `Move`, or of a move in any of its text forms."""
    if isinstance(text, Move):
        return text.code
    if not isinstance(text, str):
        raise ShkobbaError(f"{brief(text)} is not {_A_MOVE}.")
    return _parse_move(text, _queen_is_eight(rules))


def parse_moves(texts: Sequence[Any], rules: Rules) -> list[int]:
    """`parse_move` of each."""
    return [
        _parse_move(text, rules.queen_is_eight) if type(text) is str else parse_move(text, rules)
        for text in texts
    ]


@lru_cache(maxsize=8192)  # Each view of a round repeats the moves of the one before.
def _parse_move(text: str, queen_is_eight: bool) -> int:
    tidy, rules = _tidy(text, _A_MOVE), Rules(queen_is_eight=queen_is_eight)
    if tidy in _CUT_MOVES:
        return _CUT_MOVES[tidy]
    played, colon, rest = tidy.partition(":")
    try:
        cards = parse_cards([played, *rest.split("+")] if colon else [played], rules)
    except ShkobbaError as error:
        raise ShkobbaError(
            f"{brief(text)} is not a move like 4h, 7d:3s+4h, keep or throw: {error}"
        ) from None
    card = parse_card(played, rules)
    return join_move(card, cards ^ 1 << card)
