"""Checking that the parts of a position or a view fit together, and saying why they do not.

Compiled code trusts its records, so these checks are also what keeps it within its arrays: the
sizes bound the history and the deck.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, DIAMONDS, NO_CARD
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import (
    HAND_SIZE,
    KEPT,
    NOBODY,
    ROUND_MOVES,
    THROWN,
    UNDECIDED,
    UNKNOWN,
)
from shkobba_env.engine.scoring import winner_at
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.legality import total_value
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, move_text, split_move
from shkobba_env.rules import Rules


class NotToMoveError(ShkobbaError):
    """A move was asked of a seat that has none to make."""


@dataclass(kw_only=True, slots=True)
class Draft:
    """A position or a view whose values have been read, but not yet checked against each other."""

    rules: Rules
    round: int
    winner: int
    scores: list[int]
    shkobbas: list[int]
    starter: int
    turn: int
    cut_card: int
    cut_choice: int
    table: int
    piles: list[int]
    last_capturer: int
    moves: list[int]
    hands: dict[int, int]  # by seat; a view has one
    hand_sizes: list[int]
    deck: list[int] | None  # a view has none
    deck_size: int

    @property
    def at_cut(self) -> bool:
        return self.deck_size == DECK_SIZE

    @property
    def moves_made(self) -> int:
        return 0 if self.at_cut else ROUND_MOVES - self.deck_size - sum(self.hand_sizes)

    @property
    def deal_size(self) -> int:
        return HAND_SIZE * self.rules.players

    @property
    def played_out(self) -> bool:
        return self.moves_made == ROUND_MOVES

    @property
    def round_over(self) -> bool:
        ten_diamonds = DIAMONDS in (self.piles[0] & DIAMONDS, self.piles[1] & DIAMONDS)
        return self.played_out or (ten_diamonds and self.rules.ten_diamonds_wins)

    def mover(self, move_number: int) -> int:
        """The seat that makes this card move of the round, counting from 0."""
        return (self.starter + move_number) % self.rules.players


def check_draft(draft: Draft) -> None:
    """Raise with the reason if the parts of a position or a view don't fit together."""
    _check_cards(draft)
    _check_sizes(draft)
    _check_scores(draft)
    _check_last_capturer(draft)
    _check_moves(draft)
    _check_cut(draft)


def check_winner(draft: Draft, winner: int) -> None:
    """Compare the winner that was given with the one that the engine found."""
    if draft.round_over and winner == NOBODY:
        raise ShkobbaError(
            "every card has been played and nobody has won, so the match is at the next "
            "round's cut. Give that, with this round's points added to the scores."
        )
    if draft.winner not in (NOBODY, winner):
        truth = "the round is not over" if winner == NOBODY else f"side {winner} has won"
        raise ShkobbaError(f'"winner" is {draft.winner}, but {truth}.')


def _listed(cards: int) -> str:
    return " ".join(card_texts(cards))


def _places(draft: Draft) -> dict[str, int]:
    return {
        "on the table": draft.table,
        **{f"in side {side}'s pile": pile for side, pile in enumerate(draft.piles)},
        **{f"in seat {seat}'s hand": hand for seat, hand in draft.hands.items()},
        "in the deck": sum(1 << card for card in draft.deck or ()),
    }


def _place_of(draft: Draft, card: int) -> str:
    places = _places(draft).items()
    return next((place for place, cards in places if cards >> card & 1), "nowhere in sight")


def _check_cards(draft: Draft) -> None:
    placed = 0
    for place, cards in _places(draft).items():
        if twice := placed & cards:
            card = twice.bit_length() - 1
            raise ShkobbaError(
                f"{CARD_TEXTS[card]} is there twice: {_place_of(draft, card)} and {place}."
            )
        placed |= cards
    if draft.deck is not None and placed != ALL_CARDS:
        raise ShkobbaError(f"cards are missing: {_listed(ALL_CARDS ^ placed)}.")

    for seat, hand in draft.hands.items():
        if hand.bit_count() != draft.hand_sizes[seat]:
            raise ShkobbaError(
                f'"hand" has {hand.bit_count()} cards, '
                f'but "hand_sizes" gives seat {seat} {draft.hand_sizes[seat]}.'
            )
    face_up = (draft.table | draft.piles[0] | draft.piles[1]).bit_count()
    if (total := face_up + sum(draft.hand_sizes) + draft.deck_size) != DECK_SIZE:
        raise ShkobbaError(
            f"there are {total} cards, not {DECK_SIZE}: {face_up} on the table and in the piles, "
            f"{sum(draft.hand_sizes)} in the hands and {draft.deck_size} in the deck."
        )


def _check_sizes(draft: Draft) -> None:
    players, in_hands = draft.rules.players, sum(draft.hand_sizes)
    if not draft.at_cut:
        deck_sizes = range(ROUND_MOVES - draft.deal_size, -1, -draft.deal_size)
        if draft.deck_size not in deck_sizes:
            raise ShkobbaError(
                f"the deck has {draft.deck_size} cards, but with {players} players it has "
                f"{DECK_SIZE} before the cut and then {', '.join(map(str, deck_sizes))}."
            )
        if max(draft.hand_sizes) > HAND_SIZE:
            raise ShkobbaError(
                f"a hand has {max(draft.hand_sizes)} cards: {HAND_SIZE} is the most."
            )
        if in_hands == 0 and not draft.round_over:
            raise ShkobbaError("all the hands are empty: give the position after the next deal.")

    turn = draft.mover(draft.moves_made)
    sizes = [len(range((seat - turn) % players, in_hands, players)) for seat in range(players)]
    if draft.hand_sizes != sizes or draft.turn != turn:
        raise ShkobbaError(
            f"hands of {', '.join(map(str, draft.hand_sizes))} cards don't fit seat "
            f"{draft.turn}'s turn in a round that seat {draft.starter} started."
        )


def _check_scores(draft: Draft) -> None:
    (first, second), target = draft.scores, draft.rules.target
    if (winner := winner_at(first, second, target, draft.rules.win_by)) != NOBODY:
        raise NotToMoveError(
            f"side {winner} has already won a match to {target} at {first}–{second}. "
            '"scores" are those before this round.'
        )


def _check_last_capturer(draft: Draft) -> None:
    side = draft.last_capturer
    if side == NOBODY and any(draft.piles):
        raise ShkobbaError('"last_capturer" is null, but cards have been captured.')
    if side != NOBODY and not draft.piles[side]:
        raise ShkobbaError(f'"last_capturer" is {side}, but that side\'s pile is empty.')


def _numbered_moves(draft: Draft) -> Iterator[tuple[int, int]]:
    return enumerate(draft.moves, start=draft.moves_made - len(draft.moves))


def _check_moves(draft: Draft) -> None:
    """Follow the moves' cards to where they must be now.

    A card that was laid although it could capture is accepted, since real players miss captures.
    """
    if len(draft.moves) > draft.moves_made:
        raise ShkobbaError(
            f'"moves" has {len(draft.moves)} moves, but only {draft.moves_made} cards were played.'
        )
    laid = captured = 0
    capturer = NOBODY
    for number, move in _numbered_moves(draft):
        if move >= KEEP:
            raise ShkobbaError(f'"moves" has {move_text(move)}, which belongs in "cut".')
        card, taken, adds_up = _parts_of(move)
        cards = card | taken
        if again := card & laid | cards & captured:
            raise _at_odds(move, f"an earlier move has already used {_listed(again)}")
        if not taken:
            laid |= card
            continue
        capturer = (draft.starter + number) % 2
        if not adds_up:
            raise _at_odds(move, "its values don't add up")
        if astray := cards & ~draft.piles[capturer]:
            raise _at_odds(move, f"side {capturer} made it, and its pile lacks {_listed(astray)}")
        captured |= cards

    swept_up = draft.played_out and draft.last_capturer != NOBODY
    leftovers = draft.piles[draft.last_capturer] if swept_up else 0
    if astray := laid & ~(captured | draft.table | leftovers):
        raise ShkobbaError(f'"moves" leaves {_listed(astray)} on the table, but "table" does not.')
    if capturer not in (NOBODY, draft.last_capturer):
        raise ShkobbaError(
            f'"last_capturer" is {draft.last_capturer}, '
            f'but side {capturer} made the last capture in "moves".'
        )
    unexplained = (draft.piles[0] | draft.piles[1]) & ~(captured | leftovers)
    if unexplained and draft.moves and len(draft.moves) == draft.moves_made:
        raise ShkobbaError(f'"moves" has the whole round, but none takes {_listed(unexplained)}.')


@lru_cache(maxsize=8192)  # Each view of a round repeats the moves of the one before.
def _parts_of(move: int) -> tuple[int, int, bool]:
    """A card move's card and what it takes, as sets, and whether their values are equal."""
    card, taken = split_move(move)
    return 1 << card, taken, total_value(taken) == total_value(1 << card)


def _at_odds(move: int, reason: str) -> ShkobbaError:
    return ShkobbaError(f'"moves" has {move_text(move)}, but {reason}.')


def _check_cut(draft: Draft) -> None:
    card = draft.cut_card
    if not draft.rules.cut:
        if draft.at_cut:
            raise ShkobbaError('the rule "cut" is false, so a round opens with its cards dealt.')
        if draft.cut_choice != UNKNOWN:
            raise ShkobbaError('the rule "cut" is false, so "cut" must be null or left out.')
    elif draft.at_cut:
        if draft.cut_choice != UNDECIDED:
            raise ShkobbaError(
                'no card has been dealt, so "cut" must be like {"card": "7d", "choice": null}.'
            )
        if card == NO_CARD and (draft.rules.cut_shown or draft.starter in draft.hands):
            raise ShkobbaError('"cut" must name the card that is turned up.')
        if draft.deck and draft.deck[0] != card:
            raise ShkobbaError(
                f"the cut card is {CARD_TEXTS[card]}, "
                f"but the deck's top card is {CARD_TEXTS[draft.deck[0]]}."
            )
    elif draft.cut_choice == UNDECIDED:
        raise ShkobbaError('cards have been dealt, so the cut\'s "choice" is "keep" or "throw".')
    elif card != NO_CARD and (reason := _why_not_cut(draft, card)):
        choice = "kept" if draft.cut_choice == KEPT else "thrown"
        raise ShkobbaError(f'"cut" says that {CARD_TEXTS[card]} was {choice}, but {reason}.')


def _why_not_cut(draft: Draft, card: int) -> str | None:
    thrown = draft.cut_choice == THROWN
    if (draft.table | draft.piles[0] | draft.piles[1]) >> card & 1:
        for number, move in _numbered_moves(draft):
            if split_move(move)[0] == card:
                first_hand = number < draft.deal_size and draft.mover(number) == draft.starter
                fits = first_hand and not thrown
                return None if fits else f"move {number + 1} of the round plays it"
        if thrown or len(draft.moves) < draft.moves_made:
            return None
        return f"it is {_place_of(draft, card)} without having been played"

    if draft.starter in draft.hands:
        held = bool(draft.hands[draft.starter] >> card & 1)
    else:
        held = draft.hand_sizes[draft.starter] > 0 and not sum(draft.hands.values()) >> card & 1
    if thrown or not held:
        return f"it is {_place_of(draft, card)}"
    first_deal = draft.deck_size == ROUND_MOVES - draft.deal_size
    return None if first_deal else "it was not played in the first deal"
