"""Reading game records, by playing each again through the engine."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games, open_round, play_in_match
from shkobba_env.engine.moves import KEEP, MAX_LEGAL_MOVES, card_of, list_exact_moves
from shkobba_env.engine.records import GAME, HAND_SIZE, UNKNOWN, GameRecord, Ints, Records
from shkobba_env.engine.rounds import is_shkobba, play_cut
from shkobba_env.engine.views import write_view
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines, located, parse_json
from shkobba_env.formats.legality import why_not_move
from shkobba_env.formats.notation import CARD_TEXTS, Move, split_move
from shkobba_env.formats.view_records import how_won
from shkobba_env.game import Game, RoundResult
from shkobba_env.rules import OPTIONS, Rules, as_rules
from shkobba_eval.records.decks import deck_for
from shkobba_eval.records.games import RecordedGame, RecordedRound, TurnArrays
from shkobba_eval.records.schema import RoundData, check_keys, read_game_data, rules_of

_USUAL_TARGETS = (11, 21)
_OTHER_RULES = [
    (option.name, value)
    for option in OPTIONS
    for value in (_USUAL_TARGETS if option.name == "target" else option.values)
]


def read_records(
    path: str | os.PathLike[str],
    *,
    on_fault: Callable[[ShkobbaError], object] | None = None,
    rules: Rules | Mapping[str, Any] | None = None,
) -> Iterator[RecordedGame]:
    """The games of a JSON Lines file of any length, or of standard input for `-`, one at a time.

    A faulty record raises a ShkobbaError that names its file, line, round and move. If `on_fault`
    is given, it gets that error instead, and reading goes on with the next line. `rules` hold
    where a record names none.
    """
    for line, text in json_lines(path):
        try:
            game = replay_line(path, line, text, as_rules(rules))
        except ShkobbaError as error:
            if on_fault is None:
                raise
            on_fault(error)
        else:
            yield game


def replay_line(
    path: str | os.PathLike[str], line: int, text: str, house: Rules | None = None
) -> RecordedGame:
    """The game on one line of a file."""
    with located(f"{file_name(path)}, line {line}"):
        return replay_record(parse_json(text), house)


def replay_record(data: Any, house: Rules | None = None) -> RecordedGame:
    """Check one game record, given as plain data. The `house` rules hold where it names none.

    An error names the round and the move, and any other rules that the record would fit.
    """
    rules = rules_of(data, house)
    try:
        return _replay(data, rules)
    except ShkobbaError as error:
        if fits := _rules_that_fit(data, rules, str(error)):
            named = " or ".join(dict.fromkeys(json.dumps(each, sort_keys=True) for each in fits))
            raise type(error)(f'{error} The record would fit with {named} in "rules".') from None
        raise


def _rules_that_fit(data: Any, rules: Rules, fault: str) -> list[dict[str, int]]:
    """The smallest changes that leave no fault. One is added to only if it leads to a new fault."""
    faults, fits = {fault}, list[dict[str, int]]()
    tried: list[dict[str, int]] = [{}]
    while tried and not fits:
        widened = [
            changes | {name: value}
            for changes in tried
            for name, value in _OTHER_RULES
            if name not in changes and value != getattr(rules, name)
        ]
        tried = []
        for changes in widened:
            try:
                _replay(data, as_rules(changes, rules))
            except ShkobbaError as error:
                if str(error) not in faults:
                    faults.add(str(error))
                    tried.append(changes)
            else:
                fits.append(changes)
    return fits


def _replay(data: Any, rules: Rules) -> RecordedGame:
    record = read_game_data(data, rules)
    games = np.frombuffer(bytearray(_new_game(rules)), dtype=GAME)
    match, state = Game.from_records(games), games[0]["state"]
    state["starter"], state["scores"] = record.starter, record.starting_scores

    arrays = TurnArrays.zeros(sum(each.turns for each in record.rounds))
    rounds: list[RecordedRound] = []
    start = 0
    for number, recorded in enumerate(record.rounds, 1):
        with located(f"round {number}"):
            if match.winner is not None:
                raise ShkobbaError(f"it is one too many: {how_won(state, match.winner)}.")
            if rounds and rounds[-1].result is None:
                raise ShkobbaError("the round before it is not finished.")
            stop = start + recorded.turns
            turns = TurnArrays._make([column[start:stop] for column in arrays])
            rounds.append(RecordedRound(_replay_round(games, rules, recorded, turns), match.scores))
            start = stop

    if record.winner not in (None, winner := match.winner):
        truth = how_won(state, winner) if winner is not None else _nobody_won(match)
        raise ShkobbaError(f'"winner" is {record.winner}, but {truth}.')
    return RecordedGame(rules, record.names(rules), rounds, winner, arrays, games)


def _nobody_won(match: Game) -> str:
    (first, second), rules = match.scores, match.rules
    ending = f'"target" is {rules.target} and "win_by" is {rules.win_by}'
    return f"nobody has won yet at {first} to {second}, since {ending}"


@lru_cache(maxsize=64)
def _new_game(rules: Rules) -> bytes:
    return new_games(rules, np.zeros(1, dtype=np.uint64)).tobytes()


def _replay_round(
    games: Records, rules: Rules, recorded: RoundData, turns: TurnArrays
) -> RoundResult | None:
    """Play a round's moves and fill in its turns. The result is None if they stop short."""
    game, cut = games[0], recorded.cut
    check_keys(recorded, rules)
    turns.moves[:] = moves = _move_codes(recorded, rules)
    deck, listed = deck_for(recorded, moves[rules.cut :], rules, int(game["state"]["starter"]))
    scratch = np.empty(MAX_LEGAL_MOVES, dtype=np.int64)
    played, over = divmod(_play_turns(games, deck, listed, scratch, *turns), 2)
    if played < len(turns.moves):
        number = played + 1 - rules.cut
        with located(f"move {number}"):
            if over:
                raise ShkobbaError("the round is already over.")
            if number > HAND_SIZE * rules.players * len(recorded.deals or ()):
                raise ShkobbaError('its deal is not among the "deals".')
            raise IllegalMoveError(_why_not(game, listed, int(turns.moves[played])))
    if not over:
        game["state"]["hands"] &= listed
    if cut and cut.card is None:
        turns.views["state"]["cut_card"], turns.known[0] = NO_CARD, False
        game["state"]["cut_card"] = NO_CARD

    result = RoundResult.from_record(game["result"]) if over else None
    if recorded.points is not None:
        if result is None:
            raise ShkobbaError('it has "points", but its moves stop before its end.')
        if recorded.points != result.points:
            given, scored = list(recorded.points), list(result.points)
            order = " Side 0, which has seat 0, comes first." * (given == scored[::-1])
            raise ShkobbaError(f'"points" is {given}, but the rules give {scored}.{order}')
    return result


def _why_not(game: GameRecord, listed: int, move: int) -> str:
    state = game["state"]
    seat, (card, _) = int(state["turn"]), split_move(move)
    if move < KEEP and state["hands"][seat] & ~listed and not listed >> card & 1:
        return (
            f"{CARD_TEXTS[card]} is not in the hand of seat {seat}. "
            '"deals" may leave out only cards that were never played.'
        )
    return why_not_move(state, move)


def _move_codes(recorded: RoundData, rules: Rules) -> list[int]:
    read = _move_reader(rules.queen_is_eight)
    codes = [read(recorded.cut.choice)] if recorded.cut and recorded.cut.choice else []
    try:
        codes.extend(map(read, recorded.moves or ()))
    except ShkobbaError as error:  # The moves before the faulty one have been added.
        raise ShkobbaError(f"move {len(codes) + 1 - rules.cut}: {error}") from None
    return codes


@lru_cache(maxsize=2)
def _move_reader(queen_is_eight: bool) -> Callable[[str], int]:
    """The same few thousand texts come again and again, and parsing one takes microseconds."""
    rules = Rules(queen_is_eight=queen_is_eight)
    return lru_cache(maxsize=2**14)(lambda text: Move.parse(text, rules).code)


@kernel
def _play_turns(
    games: Records,
    deck: NDArray[np.int8],
    listed: int,
    legal: Ints,
    views: Records,
    known: NDArray[np.bool_],
    moves: Ints,
    actions: Ints,
    shkobbas: NDArray[np.bool_],
) -> int:
    """Open the round with this deck, and play until a move is illegal or the round is over.

    It returns twice the number of moves played, plus one if the round is over.
    """
    game = games[0]
    state = game.state
    open_round(game)
    for place in range(DECK_SIZE):
        state.deck[place] = deck[place]
    if state.rules.cut:
        state.cut_card = deck[0]
    else:  # The round has opened with a deal from another deck, so deal again.
        state.deck_size = DECK_SIZE
        play_cut(state, KEEP)
        state.cut_choice = UNKNOWN

    for turn in range(len(moves)):
        move, seat, allowed = moves[turn], state.turn, False
        for index in range(list_exact_moves(state, legal)):
            allowed |= legal[index] == move
        if not allowed or (move < KEEP and not listed >> card_of(move) & 1):
            return 2 * turn
        write_view(game, seat, views[turn])
        views[turn].state.hands[seat] &= listed
        known[turn] = state.hands[seat] & ~listed == 0
        actions[turn], shkobbas[turn] = action_of(move), is_shkobba(state, move)
        if play_in_match(game, move):
            return 2 * (turn + 1) + 1
    return 2 * len(moves)
