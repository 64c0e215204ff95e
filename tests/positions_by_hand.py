"""Positions for tests: name the cards that matter, and the rest are placed for you."""

from shkobba_env import Game, Rules
from shkobba_env.formats.notation import CARD_TEXTS

# Spare cards go to the piles from the front of this list, so the piles get the dullest.
_DULL_FIRST = sorted(
    CARD_TEXTS, key=lambda card: (card[-1] == "d", card[0] in "67", -CARD_TEXTS.index(card))
)


def position_with(
    hand,
    table="",
    *,
    others=None,
    piles=(None, None),
    deck="",
    deck_size=None,
    turn=0,
    scores=(0, 0),
    shkobbas=(0, 0),
    last_capturer=None,
    rules=None,
    **extra,
):
    """A position after the cut. Cards are given as text: "3s 4h".

    hand       the cards of the seat to move, which is `turn`
    others     the other hands in the order of play, as one text or several; by default each has
               as many cards as `hand`. The hands' sizes decide who the starter is.
    piles      by side; spare cards are shared among the piles that are None, or else among both
    deck       the deck's top cards
    deck_size  by default the largest that fits; 0 is the last deal
    extra      further keys of the position, such as `moves` and `cut`
    """
    rules = rules or Rules()
    others = [others] if isinstance(others, str) else others or []
    hands = [text.split() for text in (hand, *others)]
    named = " ".join([hand, *others, table, deck, *(pile or "" for pile in piles)]).split()
    spare = [card for card in _DULL_FIRST if card not in named]

    def draw(cards):
        return [spare.pop(len(spare) // 2) for _ in range(cards)]

    hands += [draw(len(hands[0])) for _ in range(rules.players - len(hands))]
    deal, top = 3 * rules.players, deck.split()
    if deck_size is None:
        deck_size = min(36 - deal, (len(top) + len(spare)) // deal * deal)
    top += [spare.pop() for _ in range(deck_size - len(top))]

    takers = [side for side in (0, 1) if piles[side] is None] or [0, 1]
    piles = [(pile or "").split() for pile in piles]
    for index, card in enumerate(spare):
        piles[takers[index % len(takers)]].append(card)
    if last_capturer is None:
        last_capturer = next((side for side in (0, 1) if piles[side]), None)

    return {
        "rules": rules.to_dict(),
        "scores": list(scores),
        "shkobbas": list(shkobbas),
        "starter": (turn + sum(map(len, hands))) % rules.players,
        "turn": turn,
        "table": table.split(),
        "piles": piles,
        "last_capturer": last_capturer,
        "hands": [hands[(seat - turn) % rules.players] for seat in range(rules.players)],
        "deck": top,
    } | extra


def game_with(hand, table="", *, seed=0, **details):
    """The Game at `position_with(hand, table, **details)`."""
    return Game.from_position(position_with(hand, table, **details), seed=seed)


def view_with(hand, table="", **details):
    """The view of the seat to move at `position_with(hand, table, **details)`."""
    game = game_with(hand, table, **details)
    return game.view(game.turn)


def tenth_diamond(rules):
    """A view in which 2h:2d takes the tenth diamond, and 7h:7s two sevens."""
    piles = ("1d 3d 4d 5d 6d 7d 8d 9d 10d", None)
    return view_with("2h 7h", "2d 7s 10c", piles=piles, deck_size=12, rules=rules)
