"""Reading game records, by playing each again through the engine.

The engine needs a whole deck, so cards that a record doesn't place fill the gaps in it. They can't
be played, and are taken out of the views.
"""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, NO_CARD, cards_in
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games, open_round, play_in_match
from shkobba_env.engine.moves import KEEP, MAX_LEGAL_MOVES, THROW, card_of, list_exact_moves
from shkobba_env.engine.records import GAME, HAND_SIZE, UNKNOWN, GameRecord, Ints, Records
from shkobba_env.engine.rounds import is_shkobba, play_cut
from shkobba_env.engine.views import write_view
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines, located, parse_json
from shkobba_env.formats.legality import why_not_move
from shkobba_env.formats.notation import CARD_TEXTS, Move, split_move
from shkobba_env.game import Game, RoundResult
from shkobba_env.rules import Rules
from shkobba_eval.records.games import RecordedGame, RecordedRound, TurnArrays
from shkobba_eval.records.schema import RoundData, read_game_data


def read_records(
    path: str | os.PathLike[str], *, on_fault: Callable[[ShkobbaError], object] | None = None
) -> Iterator[RecordedGame]:
    """The games of a JSON Lines file of any length, or of standard input for `-`, one at a time.

    A faulty record raises a ShkobbaError that names its file, line, round and move. If `on_fault`
    is given, it gets that error instead, and reading goes on with the next line.
    """
    for line, text in json_lines(path):
        try:
            game = replay_line(path, line, text)
        except ShkobbaError as error:
            if on_fault is None:
                raise
            on_fault(error)
        else:
            yield game


def replay_line(path: str | os.PathLike[str], line: int, text: str) -> RecordedGame:
    """The game on one line of a file."""
    with located(f"{file_name(path)}, line {line}"):
        return replay_record(parse_json(text))


def replay_record(data: Any) -> RecordedGame:
    """Check one game record, given as plain data. An error names the round and the move."""
    rules, record = read_game_data(data)
    games = np.frombuffer(bytearray(_new_game(rules)), dtype=GAME)
    match, state = Game.from_records(games), games[0]["state"]
    state["starter"], state["scores"] = record.starter, record.starting_scores

    arrays = TurnArrays.zeros(sum(rules.cut + len(each.moves) for each in record.rounds))
    rounds: list[RecordedRound] = []
    start = 0
    for number, recorded in enumerate(record.rounds, 1):
        with located(f"round {number}"):
            if match.winner is not None:
                raise ShkobbaError(f"side {match.winner} has already won the match.")
            if rounds and rounds[-1].result is None:
                raise ShkobbaError("the round before it is not finished.")
            stop = start + rules.cut + len(recorded.moves)
            turns = TurnArrays._make([column[start:stop] for column in arrays])
            rounds.append(RecordedRound(_replay_round(games, rules, recorded, turns), match.scores))
            start = stop

    if record.winner not in (None, winner := match.winner):
        truth = "nobody has won yet" if winner is None else f"side {winner} has won"
        raise ShkobbaError(f'"winner" is {record.winner}, but by the rules {truth}.')
    return RecordedGame(rules, record.names(rules), rounds, winner, arrays)


@lru_cache(maxsize=64)
def _new_game(rules: Rules) -> bytes:
    return new_games(rules, np.zeros(1, dtype=np.uint64)).tobytes()


def _replay_round(
    games: Records, rules: Rules, recorded: RoundData, turns: TurnArrays
) -> RoundResult | None:
    """Play a round's moves and fill in its turns. The result is None if they stop short."""
    game = games[0]
    deck, listed = _deck(recorded, rules, int(game["state"]["starter"]))
    turns.moves[:] = _move_codes(recorded, rules)
    scratch = np.empty(MAX_LEGAL_MOVES, dtype=np.int64)
    played, over = divmod(_play_turns(games, deck, listed, scratch, *turns), 2)
    if played < len(turns.moves):
        number = played + 1 - rules.cut
        with located(f"move {number}"):
            if over:
                raise ShkobbaError("the round is already over.")
            if number > HAND_SIZE * rules.players * len(recorded.deals):
                raise ShkobbaError('its deal is not among the "deals".')
            raise IllegalMoveError(_why_not(game, listed, int(turns.moves[played])))

    result = RoundResult.from_record(game["result"]) if over else None
    if recorded.points is not None:
        if result is None:
            raise ShkobbaError('it has "points", but its moves stop before its end.')
        if recorded.points != result.points:
            given, scored = list(recorded.points), list(result.points)
            raise ShkobbaError(f'"points" is {given}, but the rules give {scored}.')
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


def _deck(recorded: RoundData, rules: Rules, starter: int) -> tuple[NDArray[np.int8], int]:
    """A deck that gives the recorded deals, and the set of the cards that the record places."""
    places: list[int] = []
    for number, hands in enumerate(recorded.deals, 1):
        if len(hands) != rules.players:
            raise ShkobbaError(f"deal {number} has {len(hands)} hands, but {rules.players} play.")
        for hand in hands[starter:] + hands[:starter]:
            places += hand
            if len(hand) < HAND_SIZE:
                if number < len(recorded.deals):
                    raise ShkobbaError(
                        f"deal {number} has a hand of {len(hand)} cards, not {HAND_SIZE}. "
                        "Only the last deal may leave cards out."
                    )
                places += [NO_CARD] * (HAND_SIZE - len(hand))
        if number == 1:
            places += recorded.table
    if len(places) > DECK_SIZE:
        raise ShkobbaError(f"there are {len(recorded.deals)} deals, more than the deck holds.")
    _undo_cut(places, recorded, rules, starter)

    cards = [card for card in places if card != NO_CARD]
    if len(set(cards)) < len(cards):
        raise ShkobbaError(f"{CARD_TEXTS[max(cards, key=cards.count)]} is dealt twice.")
    if len(cards) == DECK_SIZE:
        return np.array(cards, dtype=np.int8), ALL_CARDS
    listed = sum(1 << card for card in cards)
    spare = cards_in(ALL_CARDS ^ listed)
    filled = [spare.pop() if card == NO_CARD else card for card in places]
    return np.array(filled + spare, dtype=np.int8), listed


def _undo_cut(places: list[int], recorded: RoundData, rules: Rules, starter: int) -> None:
    """Bring the cut card to the top of the cards as they were dealt."""
    if recorded.cut is None:
        if rules.cut:
            raise ShkobbaError('"cut" is missing. A game without one has "cut": false in "rules".')
        return
    if not rules.cut:
        raise ShkobbaError('the rule "cut" is false, so "cut" must be null or left out.')
    cut, text = recorded.cut.card, CARD_TEXTS[recorded.cut.card]
    if recorded.cut.choice == "keep":
        place, hand = 0, places[:HAND_SIZE]
        if cut not in hand:
            if NO_CARD not in hand or cut in places:
                raise ShkobbaError(f"{text} is kept at the cut, but not dealt to seat {starter}.")
            places[hand.index(NO_CARD)] = cut  # A hand that leaves cards out need not repeat it.
    else:
        place = HAND_SIZE * rules.players
        if cut not in recorded.table:
            raise ShkobbaError(f"{text} is thrown at the cut, but is not on the table.")
    places[places.index(cut)], places[place] = places[place], cut
    places[0], places[place] = places[place], places[0]


def _move_codes(recorded: RoundData, rules: Rules) -> list[int]:
    codes = [KEEP if recorded.cut.choice == "keep" else THROW] if recorded.cut else []
    read = _move_reader(rules.queen_is_eight)
    try:
        codes.extend(map(read, recorded.moves))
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
