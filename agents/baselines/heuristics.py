"""The baselines that need no search: `random`, `greedy` and `counter`."""

from typing import Any

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.card_values import gain, greedy_move, plain_cut
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.compiler import compiled, copy_of, kernel, local, lowest
from shkobba_env.engine.moves import LEGAL, list_card_moves, list_legal
from shkobba_env.engine.random import RANDOM, Random, below
from shkobba_env.engine.records import (
    HAND_SIZE,
    STATE,
    UNDECIDED,
    Floats,
    Ints,
    Records,
    Seeds,
    View,
    record,
)
from shkobba_env.engine.rounds import deal, play_card, seat_after
from shkobba_env.engine.worlds import prepare_world, redeal
from shkobba_env.formats.view_records import as_views

COUNTER_WORLDS = 64

_REPLIES = record(
    ("hands", np.int64, COUNTER_WORLDS),  # the next seat's, in each world
    ("gains", np.int64, DECK_SIZE),  # each card's best gain after the move being weighed
)


class RandomAgent(Agent):
    """Plays any legal action, uniformly."""

    def act(self, views: Records) -> Ints:
        views = as_views(views, to_move=True)
        actions = np.empty(len(views), dtype=np.int64)
        _act_randomly(views, self._seeds(views), actions)
        return actions

    def chances(self, views: Records, draws: int = 1) -> Floats:
        sizes = list_candidates(states_of(as_views(views, to_move=True))).sizes
        return (1 / sizes).repeat(sizes).astype(np.float32)


class GreedyAgent(Agent):
    """Plays the move with the highest gain."""

    def act(self, views: Records) -> Ints:
        views = as_views(views, to_move=True)
        actions = np.empty(len(views), dtype=np.int64)
        _act_greedily(views, actions)
        return actions

    def uses_seed(self, players: int) -> bool:
        return False


class CounterAgent(Agent):
    """Plays the move with the highest gain, less the next seat's best gain in reply."""

    def act(self, views: Records) -> Ints:
        views = as_views(views, to_move=True)
        actions = np.empty(len(views), dtype=np.int64)
        _act_counting(views, self._seeds(views), actions)
        return actions


@kernel
def _act_randomly(views: Records, seeds: Seeds, actions: Ints) -> None:
    legal, random = local(LEGAL), local(RANDOM)
    for row in range(len(views)):
        random.state = seeds[row]
        list_legal(views[row].state, legal)
        actions[row] = action_of(legal.moves[below(random, legal.size)])


@kernel
def _act_greedily(views: Records, actions: Ints) -> None:
    for row in range(len(views)):
        state = views[row].state
        move = plain_cut(state) if state.cut_choice == UNDECIDED else greedy_move(state)
        actions[row] = action_of(move)


@kernel
def _act_counting(views: Records, seeds: Seeds, actions: Ints) -> None:
    random = local(RANDOM)
    for row in range(len(views)):
        random.state = seeds[row]
        view = views[row]
        at_cut = view.state.cut_choice == UNDECIDED
        actions[row] = action_of(plain_cut(view.state) if at_cut else _counter_move(view, random))


@compiled
def _counter_move(view: View, random: Random) -> int:
    legal = local(LEGAL)
    list_legal(view.state, legal)
    if legal.size == 1:
        return legal.moves[0]

    replies, world = local(_REPLIES), local(STATE)
    prepare_world(view, world)
    new_deal = world.in_hands == 1 and world.deck_size > 0
    for index in range(COUNTER_WORLDS):
        redeal(view, world, HAND_SIZE * world.rules.players * new_deal, random)
        replies.hands[index] = world.hands[seat_after(world, world.turn, 1)]
        if new_deal:
            dealt = copy_of(world)
            deal(dealt)
            replies.hands[index] = dealt.hands[dealt.starter]

    best, best_score = 0, 0
    for index in range(legal.size):
        move = legal.moves[index]
        after = copy_of(view.state)
        play_card(after, move)
        score = COUNTER_WORLDS * max(0, gain(view.state.table, move))
        if not after.round_over:
            score -= _total_reply(after.table, replies)
        if index == 0 or score > best_score:
            best, best_score = move, score
    return best


@compiled
def _total_reply(table: int, replies: Any) -> int:
    """The next seat's best gain on this table, summed over the worlds."""
    legal = local(LEGAL)
    weighed = total = 0
    for index in range(COUNTER_WORLDS):
        best, hand = 0, replies.hands[index]
        while hand:
            card = lowest(hand)
            hand &= hand - 1
            if not weighed >> card & 1:
                weighed |= 1 << card
                replies.gains[card] = 0
                for reply in range(list_card_moves(card, table, legal.moves[:], 0, False)):
                    replies.gains[card] = max(replies.gains[card], gain(table, legal.moves[reply]))
            best = max(best, replies.gains[card])
        total += best
    return total
