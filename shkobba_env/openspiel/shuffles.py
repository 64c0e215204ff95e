"""The history, in OpenSpiel's sense, that leads to a round in progress: a shuffle, then actions."""

from random import Random

from shkobba_env.encoding.actions import KEEP_ACTION, THROW_ACTION, action_of
from shkobba_env.engine.cards import DECK_SIZE, cards_in
from shkobba_env.engine.records import HAND_SIZE, KEPT, ROUND_MOVES, THROWN, UNDECIDED, GameRecord
from shkobba_env.formats.notation import split_move


def shuffle_behind(game: GameRecord, chance: Random) -> list[int]:
    """A random one of the decks that deal this round, which must have all its history."""
    state = game["state"]
    undealt = state["deck"][DECK_SIZE - state["deck_size"] :].tolist()
    if state["cut_choice"] == UNDECIDED:
        return undealt
    players = int(state["rules"]["players"])
    played = [split_move(move)[0] for move in _moves(game)]
    hands = []
    for first in range(0, ROUND_MOVES - len(undealt), deal := HAND_SIZE * players):
        for offset in range(players):
            hand = played[first + offset : first + deal : players]
            if len(hand) < HAND_SIZE:
                hand += cards_in(state["hands"][(state["starter"] + offset) % players])
            hands.append(hand)
    table = sorted(set(range(DECK_SIZE)).difference(undealt, *hands))
    groups = [*hands[:players], table, *hands[players:]]
    deck = [card for cards in groups for card in chance.sample(cards, len(cards))] + undealt

    # The cut card was on top. A thrown one changed places with the table's first.
    if state["cut_choice"] in (KEPT, THROWN):
        place = deal if state["cut_choice"] == THROWN else 0
        _swap(deck, deck.index(state["cut_card"]), place)
        _swap(deck, place, 0)
    return deck


def actions_behind(game: GameRecord) -> list[int]:
    """The actions of the round so far, with the cut's."""
    cut = {KEPT: [KEEP_ACTION], THROWN: [THROW_ACTION]}.get(int(game["state"]["cut_choice"]), [])
    return cut + [action_of(move) for move in _moves(game)]


def _moves(game: GameRecord) -> list[int]:
    return game["history"]["moves"][: game["history"]["size"]].tolist()


def _swap(deck: list[int], first: int, second: int) -> None:
    deck[first], deck[second] = deck[second], deck[first]
