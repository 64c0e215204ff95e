"""Worlds: ways to place the cards that a seat hasn't seen. Papers call them determinisations.

The baselines draw their worlds here, so the order of the random draws must never change.
"""

from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.compiler import assign, compiled, count, lowest
from shkobba_env.engine.random import Random, shuffle
from shkobba_env.engine.records import UNDECIDED, State, View
from shkobba_env.engine.rounds import hand_size
from shkobba_env.engine.views import held_cut, unseen_by


@compiled
def prepare_world(view: View, world: State) -> None:
    """Copy the view's state, and put the unseen cards at the end of its deck for `redeal`."""
    assign(world, view.state)
    unseen = unseen_by(view.state, view.seat)
    for place in range(DECK_SIZE - count(unseen), DECK_SIZE):
        world.deck[place] = lowest(unseen)
        unseen &= unseen - 1
    if world.cut_choice == UNDECIDED and world.cut_card != NO_CARD:
        world.deck[0] = world.cut_card


@compiled
def redeal(view: View, world: State, deck_cards: int, random: Random) -> None:
    """Turn a prepared world that has not been played in into a new, uniformly random one.

    Only the top `deck_cards` of its deck are shuffled, since a short search draws no more.
    """
    known = held_cut(view.state, view.seat)
    place = DECK_SIZE - count(unseen_by(view.state, view.seat))
    shuffle(random, world.deck, place, min(DECK_SIZE, DECK_SIZE - world.deck_size + deck_cards))
    if world.cut_choice == UNDECIDED:
        return
    for seat in range(world.rules.players):
        if seat != view.seat:
            hand = known if seat == world.starter else 0
            for _ in range(hand_size(world, seat) - count(hand)):
                hand |= 1 << world.deck[place]
                place += 1
            world.hands[seat] = hand
