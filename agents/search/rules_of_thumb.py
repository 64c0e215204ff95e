"""How a seat plays that does not search, for the solver of four players' last deal.

The solver takes every seat to see all the cards and to play perfectly, which none does. Its values
are nearer the truth, also among strong seats, when mixed with those after three simple replies.
"""

from shkobba_agents.features.estimates import POINT, worth
from shkobba_agents.features.replies import TAKES, write_takes
from shkobba_env.endgame.hands import unplayed
from shkobba_env.endgame.search import Search, value_with_four
from shkobba_env.engine.cards import value_of
from shkobba_env.engine.compiler import compiled, copy_of, count, local, lowest
from shkobba_env.engine.moves import LEGAL, card_of, list_legal, taken_by
from shkobba_env.engine.records import MAX_SEATS, Ints, State
from shkobba_env.engine.rounds import hand_size, play_card, seat_after

FEAR = 0.7
"""How much the next seat's expected captures count against a move's own gain."""


@compiled
def gain(table: int, card: int, taken: int) -> int:
    """What a card's capture is worth, in hundredths of a point."""
    return worth(1 << card | taken) + POINT * (taken == table) if taken else 0


@compiled
def simple_move(state: State) -> int:
    """The move that gains most, less what it offers the next seat. It sees only its own hand."""
    legal, takes = local(LEGAL), local(TAKES).takes
    list_legal(state, legal)
    if legal.size == 1:
        return legal.moves[0]
    pool = unplayed(state) & ~state.hands[state.turn]
    fear = FEAR * hand_size(state, seat_after(state, state.turn, 1))
    best, best_rank = legal.moves[0], (-1e9, 0, 0)
    for move in legal.moves[: legal.size]:
        card, taken, offered, cards = card_of(move), taken_by(move), 0, pool
        left = state.table ^ taken if taken else state.table | 1 << card
        write_takes(left, takes)
        while cards:
            offered += gain(left, lowest(cards), takes[value_of(lowest(cards))])
            cards &= cards - 1
        rank = gain(state.table, card, taken) * count(pool) - fear * offered, -card, taken
        if rank > best_rank:
            best, best_rank = move, rank
    return best


@compiled
def value_after_simple_replies(search: Search, state: State, hands: Ints, move: int) -> float:
    """As `value_with_four`, but each other seat answers with its simple move first.

    `hands` are from the starter on.
    """
    now = copy_of(state)
    now.rules.ten_diamonds_wins = False  # The search sees to them at the round's end.
    for place in range(MAX_SEATS):
        now.hands[seat_after(now, now.starter, place)] = hands[place]
    for _ in range(MAX_SEATS - 1):
        play_card(now, move)
        move = simple_move(now)
    for place in range(MAX_SEATS):
        search.hands[place] = now.hands[seat_after(now, now.starter, place)]
    return -value_with_four(search, now, move)
