"""Whole games with the hidden cards placed at random: from a view, or from a position."""

import numpy as np

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, NO_CARD
from shkobba_env.engine.compiler import assign, compiled, count, kernel, local, lowest
from shkobba_env.engine.moves import card_of
from shkobba_env.engine.random import RANDOM, Random, below, next_bits, shuffle, start_stream
from shkobba_env.engine.records import (
    GAME,
    HAND_SIZE,
    KEPT,
    ROUND_MOVES,
    UNDECIDED,
    GameRecord,
    Records,
    Seeds,
)
from shkobba_env.engine.scoring import score_round
from shkobba_env.engine.views import held_cut, unseen_by
from shkobba_env.engine.worlds import prepare_world, redeal

_DEALING_STREAM = -3  # The others that follow from a game's seed are in envs/starts.py.


def deal_again(position: Records, seeds: Seeds) -> Records:
    """A GAME record for each seed: the position, with its hands and its deck shuffled together.

    Each depends on its seed and on what is public alone. A kept cut card stays with the starter.
    """
    games = position.take(np.zeros(len(seeds), dtype=np.intp))
    games["seed"] = seeds
    _deal_again(games)
    return games


@kernel
def _deal_again(games: Records) -> None:
    random = local(RANDOM)
    for row in range(len(games)):
        state = games[row].state
        kept = held_cut(state, state.starter) if state.cut_choice == KEPT else 0
        hidden = ALL_CARDS & ~(state.table | state.piles[0] | state.piles[1] | kept)
        top = DECK_SIZE - count(hidden)
        for place in range(top, DECK_SIZE):
            state.deck[place] = lowest(hidden)
            hidden &= hidden - 1
        start_stream(random, games[row].seed, _DEALING_STREAM)
        shuffle(random, state.deck, top, DECK_SIZE)
        for seat in range(state.rules.players):
            size = count(state.hands[seat] & ~kept)
            state.hands[seat] &= kept
            for place in range(top, top + size):
                state.hands[seat] |= 1 << state.deck[place]
            top += size
        if state.cut_choice == UNDECIDED:
            state.cut_card = state.deck[0]


def sample_games(views: Records, seeds: Seeds) -> Records:
    """A GAME record for each view record and each seed, at row `view * len(seeds) + seed`.

    Each is a uniformly random world of its view, and depends on that view and that seed alone.
    """
    games = np.zeros(len(views) * len(seeds), dtype=GAME)
    _sample(views, seeds, games)
    return games


@kernel
def _sample(views: Records, seeds: Seeds, games: Records) -> None:
    random = local(RANDOM)
    for row in range(len(games)):
        view, game = views[row // len(seeds)], games[row]
        # The stream keeps the worlds of different views from sharing one permutation.
        start_stream(random, seeds[row % len(seeds)], unseen_by(view.state, view.seat))
        prepare_world(view, game.state)
        redeal(view, game.state, DECK_SIZE, random)
        assign(game.history, view.history)
        game.round, game.winner, game.seed = view.round, view.winner, next_bits(random)
        if game.state.cut_card == NO_CARD:
            game.state.cut_card = _hidden_cut(game, random)
        if game.state.round_over:
            score_round(game.state, game.result)


@compiled
def _hidden_cut(game: GameRecord, random: Random) -> int:
    """A cut card that the view's seat has not seen, since the world's starter must know it.

    A kept one is any of the starter's first three cards. It stays unknown without the history.
    """
    state, history = game.state, game.history
    if state.cut_choice == UNDECIDED:
        return state.deck[0]
    if state.cut_choice != KEPT or history.size != ROUND_MOVES - state.deck_size - state.in_hands:
        return NO_CARD
    first_hand, players = 0, state.rules.players
    for index in range(0, min(history.size, HAND_SIZE * players), players):
        first_hand |= 1 << card_of(history.moves[index])
    if count(first_hand) < HAND_SIZE:
        first_hand |= state.hands[state.starter]
    for _ in range(below(random, count(first_hand))):
        first_hand &= first_hand - 1
    return lowest(first_hand)
