"""Games for tests that come from seeded random play."""

import random
from itertools import product

from hypothesis import strategies as st

from shkobba_env import Game, Rules


def _options(four, no_last_card, hidden_cut, no_ten_diamonds, target):
    """The last three options are parities of the first four, as in a fractional factorial."""
    return Rules(
        players=4 if four else 2,
        target=target,
        last_card_shkobba=not no_last_card,
        cut_shown=not hidden_cut,
        ten_diamonds_wins=not no_ten_diamonds,
        win_by=2 if four ^ no_last_card ^ hidden_cut else 1,
        cut=not four ^ no_last_card ^ no_ten_diamonds,
        queen_is_eight=four ^ hidden_cut ^ no_ten_diamonds,
    )


EVERY_OPTION = [
    _options(*switches, target)
    for switches, target in zip(
        product((False, True), repeat=4), (11, 21, 1, 5, 7, 51, 11, 3) * 2, strict=True
    )
]
"""Sixteen rules at a spread of targets. Any three options occur in all their combinations."""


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
    cut, hands = position["cut"] or {"card": None, "choice": None}, position["hands"]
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
        "cut": position["cut"] and cut | {"card": swap.get(cut["card"], cut["card"])},
    }
