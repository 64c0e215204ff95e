"""What goes into `policy.onnx` and what comes out. docs/onnx.md describes each tensor."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, ROUND_MOVES, Ints, Records

RECENT_MOVES = HAND_SIZE * MAX_SEATS - 1
"""An observation tells only of this deal's moves, and there are at most so many."""

Array = TypeVar("Array")
Views: TypeAlias = Records | Mapping[str, Records]
"""View records, or only their fields `state` and `history`."""


class Facts(NamedTuple, Generic[Array]):
    """The graph's inputs, as int32: what the seat to move knows in each of a batch of views.

    A set of cards is 40 zeros and ones.
    """

    rules: Array  # (views, options), in the order of Rules' fields; the last may be left out
    scores: Array  # (views, 2)
    shkobbas: Array  # (views, 2)
    starter: Array  # (views,)
    turn: Array  # (views,)
    last_capturer: Array  # (views,): a side, or NOBODY
    cut_card: Array  # (views,): a card, or NO_CARD
    hand: Array  # (views, 40)
    table: Array  # (views, 40)
    piles: Array  # (views, 2, 40)
    moves_card: Array  # (views, moves), oldest first; NO_CARD is padding
    moves_taken: Array  # (views, moves, 40)


class GraphOutputs(NamedTuple, Generic[Array]):
    """The graph's outputs. Those named `legal_` have a row for each legal action of each view."""

    card: Array  # (views,): the best move's card; 40 is keep and 41 is throw
    taken: Array  # (views, 40)
    chance: Array  # (views,): that the moving side wins the match
    legal_view: Array  # (legal,)
    legal_card: Array  # (legal,)
    legal_taken: Array  # (legal, 40)
    legal_probability: Array  # (legal,)
    legal_value: Array  # (legal,): NaN if the model gives no values
    payoffs: Array  # (views, 24, 24): by the moving side's points and the other's
    odds: Array  # (views, 2): a value v means a chance of odds[0] + v * odds[1]
    hand_factors: Array  # (views, 3, 10): as `Model.guess_hands` gives them


def facts_of(views: Views, whole_round: bool = False) -> Facts[NDArray[np.int32]]:
    """The inputs for view records. Only a model that reads the history needs the whole round."""
    state, history = views["state"], views["history"]
    places = history["size"][:, None] + np.arange(-ROUND_MOVES if whole_round else -RECENT_MOVES, 0)
    moves = np.take_along_axis(history["moves"], places.clip(min=0), axis=1)
    moves[places < 0] = NO_CARD << DECK_SIZE
    facts = Facts(
        rules=structured_to_unstructured(state["rules"]),
        scores=state["scores"],
        shkobbas=state["shkobbas"],
        starter=state["starter"],
        turn=state["turn"],
        last_capturer=state["last_capturer"],
        cut_card=state["cut_card"],
        hand=_spread(state["hands"][np.arange(len(state)), state["turn"]]),
        table=_spread(state["table"]),
        piles=_spread(state["piles"]),
        moves_card=moves >> DECK_SIZE,
        moves_taken=_spread(moves),
    )
    return Facts(*(np.ascontiguousarray(fact, dtype=np.int32) for fact in facts))


def moves_of(cards: NDArray[np.int32], taken: NDArray[np.int32]) -> Ints:
    """The engine's codes for moves that the graph names."""
    return cards.astype(np.int64) << DECK_SIZE | taken @ (1 << np.arange(DECK_SIZE))


def _spread(sets: Ints) -> Ints:
    """`(…, 40)`: the bits of the engine's sets of cards."""
    return sets[..., None] >> np.arange(DECK_SIZE) & 1
