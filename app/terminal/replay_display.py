"""A recorded game, for people and for programs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from math import isfinite, nan
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_env.engine.cards import NO_CARD
from shkobba_env.engine.records import HAND_SIZE
from shkobba_env.engine.rounds import hand_size
from shkobba_env.formats.notation import CARD_TEXTS, Move, card_texts, face_of
from shkobba_env.rules import Rules
from shkobba_env.system.text import printable
from shkobba_eval.display.numbers import number
from shkobba_eval.display.terminal import coloured, table
from shkobba_eval.display.wording import CATEGORY_NAMES
from shkobba_eval.records.games import RecordedGame, RecordedRound
from shkobba_eval.records.grading import Grade, ReportCard

Grades = Sequence[Grade | None] | None

_STYLES = {"blunder": "bold red", "mistake": "red", "inaccuracy": "yellow", None: "dim"}


def game_tables(place: int, game: RecordedGame, grades: Grades) -> Iterator[RenderableType]:
    """A table for each round of the game at this place in its file."""
    rules, names = game.rules, [printable(name) for name in game.players]
    sides = [" and ".join(dict.fromkeys(names[side::2])) for side in range(2)]
    yield Text(f"Game {place}: {sides[0]} against {sides[1]}", "bold")
    for index, played in enumerate(game.rounds):
        moves = table(f"round {index + 1}", "player", "hand", "table", "move", left=5)
        for count, row in enumerate(_rows_of(game, index), 1 - rules.cut):
            hand, on_table, move = _cards_and_move(game, row)
            move += _remark(grades[row] if grades else None, rules)
            cells = str(count or "cut"), names[game.arrays.seats[row]], hand, on_table, move
            moves.add_row(*cells, end_section=count % (HAND_SIZE * rules.players) == 0)
        yield moves
        yield Text(_outcome(played, sides))
    if game.winner is not None:
        yield Text(f"The match goes to {sides[game.winner]}.", "bold")
    yield Text()


def report_cards(cards: Mapping[str, ReportCard]) -> Table:
    grades = table("player", "choices", "best move", "points lost a choice", "mistakes", "blunders")
    for name, card in cards.items():
        grades.add_row(
            printable(name),
            f"{card.choices:,}",
            f"{card.agreed / card.choices:.1%}",
            number(card.loss / card.valued if card.valued else nan, ".3f"),
            f"{card.mistakes:,}",
            f"{card.blunders:,}",
        )
    return grades


def game_as_data(game: RecordedGame, grades: Grades) -> dict[str, Any]:
    rounds: list[dict[str, Any]] = [
        {"moves": [], "result": asdict(each.result) if each.result else None, "scores": each.scores}
        for each in game.rounds
    ]
    for row, turn in enumerate(game.turns()):
        data: dict[str, Any] = {"seat": turn.seat, "move": str(turn.move)}
        if grades and (grade := grades[row]):
            loss = round(grade.loss, 4) if isfinite(grade.loss) else None
            data |= vars(grade) | {"best": str(grade.best), "loss": loss, "label": grade.label}
        rounds[turn.round]["moves"].append(data)
    return {"players": game.players, "rounds": rounds, "winner": game.winner}


def _rows_of(game: RecordedGame, round_index: int) -> range:
    return range(*game.arrays.rounds.searchsorted([round_index, round_index + 1]))


def _cards_and_move(game: RecordedGame, row: int) -> list[Text]:
    """The hand, with a question mark for each card that is not known, the table and the move."""
    rules, arrays = game.rules, game.arrays
    state, seat = arrays.views[row]["state"], int(arrays.seats[row])
    move = Move.from_code(arrays.moves[row])
    played = move.pretty(rules)
    if move.card is None and state["cut_card"] != NO_CARD:
        played += f" {face_of(CARD_TEXTS[state['cut_card']], rules)}"
    elif arrays.shkobbas[row]:
        played += ", shkobba!"
    hand, on_table = (
        [face_of(card, rules) for card in card_texts(cards)]
        for cards in (state["hands"][seat], state["table"])
    )
    hand += ["?"] * (hand_size(state, seat) - len(hand))
    return [coloured(text) for text in (" ".join(hand), " ".join(on_table), played)]


def _remark(grade: Grade | None, rules: Rules) -> Text:
    if grade is None or grade.agrees:
        return Text()
    loss = f" (+{grade.loss:.2f})" if grade.loss > 0 else ""
    remark = f"{grade.label}: better" if grade.label else "prefers"
    return Text(f"\n{remark} {grade.best.pretty(rules)}{loss}", _STYLES[grade.label])


def _outcome(played: RecordedRound, sides: list[str]) -> str:
    if (result := played.result) is None:
        return "The record ends here, in the middle of the round."
    if result.ten_diamonds is not None:
        return f"Ten diamonds for {sides[result.ten_diamonds]}."
    lines = []
    for side, name in enumerate(sides):
        won = [text for key, text in CATEGORY_NAMES.items() if getattr(result, key) == side]
        if shkobbas := result.shkobbas[side]:
            won.append(f"{shkobbas} shkobba{'s' * (shkobbas > 1)}")
        points = f"{result.points[side]} ({', '.join(won)})" if won else "0"
        lines.append(f"{name} scores {points}, and has {played.scores[side]}.")
    return "\n".join(lines)
