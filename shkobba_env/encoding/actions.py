"""Actions, version 0: a number for each move, up to the plain suits.

Hearts, spades and clubs score alike, so an action says of each card only its value and whether it
is a diamond. Action `2 * (value - 1) + plain` lays a card. The captures follow, two for each group
of table cards that adds up to ten or less: with the diamond (unless the group is that very card),
then with a plain card. The last two actions are keep and throw.
"""

from collections.abc import Iterator

import numpy as np

from shkobba_env.engine.cards import DECK_SIZE, VALUES, cards_in, is_diamond, value_of
from shkobba_env.engine.compiler import kernel, local, lowest
from shkobba_env.engine.moves import KEEP, LEGAL, THROW, card_of, list_legal, taken_by
from shkobba_env.engine.records import State
from shkobba_env.errors import IllegalMoveError

NO_MOVE = -1


def _groups(total: int, from_value: int = 1) -> Iterator[int]:
    """Every way to make up a total, each with the lowest of the plain cards."""
    if total == 0:
        yield 0
    for value in range(from_value, total + 1):
        for suits in (0b0001, 0b0010, 0b0011, 0b0110, 0b0111, 0b1110, 0b1111):
            if (rest := total - value * suits.bit_count()) >= 0:
                for others in _groups(rest, value + 1):
                    yield suits << 4 * (value - 1) | others


_CAPTURES = [(value, group) for value in range(1, VALUES + 1) for group in _groups(value)]
_PLAYS = [(value, 0) for value in range(1, VALUES + 1)] + _CAPTURES

_ACTIONS = [
    (play, card)
    for play, (value, group) in enumerate(_PLAYS)
    for card in (4 * (value - 1), 4 * (value - 1) + 1)
    if not (card % 4 == 0 and group == 1 << card)
]

ACTION_CARD = np.array([card for _, card in _ACTIONS])
"""For each card action, the lowest card that it can play."""

ACTION_TAKEN = np.array([_PLAYS[play][1] for play, _ in _ACTIONS])
"""For each card action, the lowest cards that it can take."""

KEEP_ACTION = len(ACTION_CARD)
THROW_ACTION = KEEP_ACTION + 1
NUM_ACTIONS = THROW_ACTION + 1


def _build_trie() -> np.ndarray:
    """`trie[play, card]` is the play that takes this card as well. Play 0 takes nothing.

    The last column stands for no card, and leaves a play as it is.
    """
    trie = np.arange(len(_PLAYS), dtype=np.int16)[:, None].repeat(DECK_SIZE + 1, axis=1)
    play_of = {group: play for play, (_, group) in enumerate(_PLAYS) if group} | {0: 0}
    for group, play in play_of.items():
        if group:
            card = group.bit_length() - 1
            same = slice(card, card + 1) if card % 4 == 0 else slice(card & ~3 | 1, (card | 3) + 1)
            trie[play_of[group ^ 1 << card], same] = play
    return trie


_TRIE = _build_trie()
_ACTION_OF = np.zeros((len(_PLAYS), 2), dtype=np.int16)  # by play, then diamond or plain
_ACTION_OF[[play for play, _ in _ACTIONS], ACTION_CARD % 4] = range(KEEP_ACTION)


def action_name(action: int) -> str:
    """An action in the form of a move, with `x` for any plain suit: `7d:3x+4d`."""
    if not 0 <= action < NUM_ACTIONS:
        raise IllegalMoveError(
            f"there is no action {action}: they run from 0 to {NUM_ACTIONS - 1}."
        )
    if action >= KEEP_ACTION:
        return "keep" if action == KEEP_ACTION else "throw"
    played, *taken = (
        f"{card // 4 + 1}{'x' if card % 4 else 'd'}"
        for card in (ACTION_CARD[action], *cards_in(ACTION_TAKEN[action]))
    )
    return f"{played}:{'+'.join(taken)}" if taken else played


@kernel
def action_of(move: int) -> int:
    """The action of a move that some table allows."""
    if move >= KEEP:
        return THROW_ACTION if move == THROW else KEEP_ACTION
    card, taken = card_of(move), taken_by(move)
    play = 0 if taken else value_of(card) - 1
    while True:  # Two cards at a time, so that nearly every move takes the same branch.
        for _ in range(2):
            play = _TRIE[play, lowest(taken | 1 << DECK_SIZE)]
            taken &= taken - 1
        if not taken:
            break
    return _ACTION_OF[play, 0 if is_diamond(card) else 1]


@kernel
def move_for(state: State, action: int) -> int:
    """The exact cards that an action plays now, or NO_MOVE if it is illegal. Any number is safe."""
    legal = local(LEGAL)
    list_legal(state, legal)
    for index in range(legal.size):
        if action_of(legal.moves[index]) == action:
            return legal.moves[index]
    return NO_MOVE
