"""How a match is played: one round after another, until a side has won."""

import numpy as np

from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.clues import clear_clues, note_move
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.random import RANDOM, shuffle, start_stream
from shkobba_env.engine.records import (
    GAME,
    MAX_SEATS,
    NOBODY,
    UNDECIDED,
    UNKNOWN,
    GameRecord,
    Records,
    Seeds,
)
from shkobba_env.engine.rounds import play_cut, play_move, seat_after
from shkobba_env.engine.scoring import match_winner, score_round
from shkobba_env.rules import Rules, rules_to_record


def new_games(rules: Rules, seeds: Seeds) -> Records:
    """An array of GAME records, one for each seed, each before its first move."""
    games = np.zeros(len(seeds), dtype=GAME)
    games["state"]["rules"] = rules_to_record(rules)
    games["seed"] = seeds
    open_rounds(games)
    return games


@compiled
def open_round(game: GameRecord) -> None:
    """Shuffle, and turn up the cut card, or deal at once if the rules have no cut.

    The game's rules, scores, starter, seed and round must already be set.
    """
    state = game.state
    random = local(RANDOM)
    start_stream(random, game.seed, game.round)
    for card in range(DECK_SIZE):
        state.deck[card] = card
    shuffle(random, state.deck, 0, DECK_SIZE - 1)

    for seat in range(MAX_SEATS):
        state.hands[seat] = 0
    for side in range(2):
        state.piles[side] = state.shkobbas[side] = 0
    clear_clues(state.clues)
    state.table = state.in_hands = 0
    state.deck_size = DECK_SIZE
    state.turn = state.starter
    state.last_capturer = NOBODY
    state.cut_card = state.deck[0]
    state.cut_choice = UNDECIDED
    state.round_over = False
    game.history.size = 0
    game.winner = NOBODY
    if not state.rules.cut:
        play_cut(state, KEEP)
        state.cut_card, state.cut_choice = NO_CARD, UNKNOWN


@kernel
def open_rounds(games: Records) -> None:
    for row in range(len(games)):
        open_round(games[row])


@kernel
def play_in_round(game: GameRecord, move: int) -> bool:
    """Make a legal move. If it ends the round, set `result` and `winner`, and return True."""
    state, history = game.state, game.history
    if state.cut_choice != UNDECIDED:
        history.moves[history.size] = move
        history.size += 1
        note_move(state, move)
    play_move(state, move)
    if state.round_over:
        clear_clues(state.clues)
        score_round(state, game.result)
        game.winner = match_winner(state, game.result)
    return state.round_over


@kernel
def play_in_match(game: GameRecord, move: int) -> bool:
    """As `play_in_round`, and go on to the next round unless the match is won."""
    if not play_in_round(game, move):
        return False
    if game.winner == NOBODY:
        state = game.state
        for side in range(2):
            state.scores[side] += game.result.points[side]
        state.starter = seat_after(state, state.starter, 1)
        game.round += 1
        open_round(game)
    return True
