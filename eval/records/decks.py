"""The deck that deals a recorded round.

The engine needs a whole deck, so cards that a record doesn't place fill the gaps in it. They can't
be played, and are taken out of the views.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, NO_CARD, cards_in
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import FIRST_TABLE, HAND_SIZE, ROUND_MOVES
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import CARD_TEXTS
from shkobba_env.rules import Rules
from shkobba_eval.records.schema import RoundData


def deck_for(
    recorded: RoundData, moves: list[int], rules: Rules, starter: int
) -> tuple[NDArray[np.int8], int]:
    """A deck that gives the recorded deals, and the set of the cards that the record places."""
    cut = recorded.cut
    if cut and not cut.choice:
        places = [cut.card or 0]
    else:
        places = _as_dealt(recorded, moves, rules, starter)
        if cut and cut.card is not None:
            _undo_cut(places, cut.card, cut.choice == "keep", rules, starter)

    cards = [card for card in places if card != NO_CARD]
    if len(set(cards)) < len(cards):
        raise ShkobbaError(f"{CARD_TEXTS[max(cards, key=cards.count)]} is dealt twice.")
    if len(cards) == DECK_SIZE:
        return np.array(cards, dtype=np.int8), ALL_CARDS
    listed = sum(1 << card for card in cards)
    spare = cards_in(ALL_CARDS ^ listed)
    filled = [spare.pop() if card == NO_CARD else card for card in places]
    return np.array(filled + spare, dtype=np.int8), listed


def _as_dealt(recorded: RoundData, moves: list[int], rules: Rules, starter: int) -> list[int]:
    """The cards in the order of dealing. A hand that is null has those that its seat has played."""
    deals, table, seats = recorded.deals or [], recorded.table or [], rules.players
    if len(deals) * seats * HAND_SIZE > ROUND_MOVES:
        raise ShkobbaError(f"there are {len(deals)} deals, more than the deck holds.")
    placed = {*table, *(card for hands in deals for hand in hands for card in hand or ())}
    places: list[int] = []
    for number, hands in enumerate(deals, 1):
        if len(hands) != seats:
            raise ShkobbaError(f"deal {number} has {len(hands)} hands, but {seats} play.")
        for order, hand in enumerate(hands[starter:] + hands[:starter]):
            if hand is None:
                own = moves[(number - 1) * seats * HAND_SIZE + order :: seats][:HAND_SIZE]
                hand = list({move >> DECK_SIZE for move in own if move < KEEP} - placed)
                placed.update(hand)
            elif len(hand) < HAND_SIZE and number < len(deals):
                raise ShkobbaError(
                    f"deal {number} has a hand of {len(hand)} cards, not {HAND_SIZE}. "
                    "Only the last deal may leave cards out, but any hand may be null."
                )
            places += hand + [NO_CARD] * (HAND_SIZE - len(hand))
        if number == 1:
            places += table
    return places


def _undo_cut(places: list[int], cut: int, kept: bool, rules: Rules, starter: int) -> None:
    """Bring the cut card to the top of the cards as they were dealt."""
    text = CARD_TEXTS[cut]
    if kept:
        place, hand = 0, places[:HAND_SIZE]
        if cut not in hand:
            if NO_CARD not in hand or cut in places:
                raise ShkobbaError(f"{text} is kept at the cut, but not dealt to seat {starter}.")
            places[hand.index(NO_CARD)] = cut  # A hand that leaves cards out need not repeat it.
    else:
        place = HAND_SIZE * rules.players
        if cut not in places[place : place + FIRST_TABLE]:
            raise ShkobbaError(f"{text} is thrown at the cut, but is not on the table.")
    places[places.index(cut)], places[place] = places[place], cut
    places[0], places[place] = places[place], places[0]
