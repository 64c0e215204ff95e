"""The fixed-size numpy records that hold a game. A batch of games is an array of them.

A set of cards is one integer (see `cards.py`), and so is a move (see `moves.py`).
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.rules import RULES

MAX_SEATS = 4
HAND_SIZE = 3
FIRST_TABLE = 4
ROUND_MOVES = DECK_SIZE - FIRST_TABLE
"""How many card moves a round has. The choice at the cut is not counted."""

MAX_SHKOBBAS = ROUND_MOVES // 2
"""The most shkobbas that a side can make in a round: one with each of its moves."""

MAX_POINTS = 4 + MAX_SHKOBBAS
"""The most that a side can score in a round."""

NOBODY = -1
"""Stands for a side or a seat where there is none, such as the winner of an unfinished match."""

# What became of the cut card. UNKNOWN is for a position that came without its history, and for
# rules that have no cut.
UNDECIDED, KEPT, THROWN, UNKNOWN = range(4)

# How a seat passed up a capture: it laid a card, it took something else, or, whichever of the two
# it did, the capture would have been a shkobba or have taken the seven of diamonds.
LAID_INSTEAD, TOOK_INSTEAD, MISSED_PRIZE = range(3)
WAYS_TO_PASS = 3


def record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """The dtype of a record with these fields, aligned as a C struct would be."""
    return np.dtype(list(fields), align=True)


CLUES = record(
    ("played", np.int64, MAX_SEATS),  # the cards that each seat has played in this deal
    ("passed", np.int16, (MAX_SEATS, WAYS_TO_PASS)),  # bit v: it passed up a capture with value v
)
"""What the moves of this deal say about the hands. All of it is public."""

STATE = record(
    ("hands", np.int64, MAX_SEATS),
    ("table", np.int64),
    ("piles", np.int64, 2),
    ("clues", CLUES),
    ("deck", np.int8, DECK_SIZE),  # the undealt cards are the last `deck_size`, top card first
    ("scores", np.int16, 2),  # before this round
    ("shkobbas", np.int8, 2),
    ("deck_size", np.int8),
    ("in_hands", np.int8),  # how many cards all the hands hold together
    ("starter", np.int8),
    ("turn", np.int8),
    ("last_capturer", np.int8),
    ("cut_card", np.int8),  # NO_CARD where it is hidden or unknown
    ("cut_choice", np.int8),
    ("round_over", np.bool_),
    ("rules", RULES),
)
"""A round in progress: all that the rules need, and what a search copies."""

HISTORY = record(("moves", np.int64, ROUND_MOVES), ("size", np.int64))
"""The round's card moves, oldest first. From an app's position, it may hold only the latest."""

RESULT = record(
    ("points", np.int8, 2),
    ("shkobbas", np.int8, 2),
    ("karta", np.int8),
    ("dinari", np.int8),
    ("hayya", np.int8),
    ("barmila", np.int8),
    ("ten_diamonds", np.int8),
)
"""A finished round. The last five fields are a side or NOBODY."""

GAME = record(
    ("state", STATE),
    ("history", HISTORY),
    ("seed", np.uint64),  # with the round's number, it gives the round's deck
    ("round", np.int32),
    ("winner", np.int8),
    ("result", RESULT),  # of the last round that finished
)
"""A whole match, with every card."""

VIEW = record(
    ("state", STATE),  # with the other hands, the deck and a hidden cut card blanked
    ("history", HISTORY),
    ("round", np.int32),
    ("winner", np.int8),
    ("seat", np.int8),
)
"""A view record: what one seat may know of a match. An agent's `act` gets an array of them."""

# The same names for annotations. A type checker cannot see a record's fields.
Clues: TypeAlias = Any
State: TypeAlias = Any
Result: TypeAlias = Any
GameRecord: TypeAlias = Any
View: TypeAlias = Any
Records: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Seeds: TypeAlias = NDArray[np.uint64]
