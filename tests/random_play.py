"""Games for tests that come from seeded random play."""

import random
from itertools import product

from hypothesis import strategies as st

from shkobba_env import Game, Rules

EVERY_OPTION = [
    Rules(players, target, *switches)
    for (players, *switches), target in zip(
        product((2, 4), *[(True, False)] * 3), (11, 21, 1, 5, 7, 51, 11, 3) * 2, strict=True
    )
]
"""Each combination of seats and switches, at a spread of targets."""


def rules_id(rules):
    return "-".join(str(int(option)) for option in vars(rules).values())


def played(moves, rules=None, seed=0):
    """A Game after this many random moves, or won if that comes sooner."""
    game, chance = Game(rules, seed=seed), random.Random(seed)
    for _ in range(moves):
        if game.winner is not None:
            break
        game.play(chance.choice(sorted(game.legal_moves())))
    return game


def games(most_moves=120):
    """A Hypothesis strategy for Games at any point, under any rules."""
    return st.builds(
        played, st.integers(0, most_moves), st.sampled_from(EVERY_OPTION), st.integers(0, 2**32)
    )


def reshuffled(position, seat, chance):
    """The position with the cards that this seat can't see in other places."""
    cut, hands = position["cut"], position["hands"]
    cut_is_hidden = (
        not position["rules"]["cut_shown"]
        and seat != position["starter"]
        and cut["choice"] != "throw"
    )
    places = [*hands[:seat], *hands[seat + 1 :], position["deck"]]
    hidden = [card for cards in places for card in cards if cut_is_hidden or card != cut["card"]]
    swap = dict(zip(hidden, chance.sample(hidden, len(hidden)), strict=True))
    return position | {
        "hands": [[swap.get(card, card) for card in hand] for hand in hands],
        "deck": [swap.get(card, card) for card in position["deck"]],
        "cut": cut | {"card": swap.get(cut["card"], cut["card"])},
    }
