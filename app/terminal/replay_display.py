"""A replayed game, for people and for programs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import repeat
from math import isfinite, nan
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_app.terminal.console import printable, table
from shkobba_env.engine.cards import cards_in
from shkobba_env.engine.records import HAND_SIZE
from shkobba_env.formats.notation import CARD_TEXTS, face_of
from shkobba_eval.records.grading import Grade, ReportCard
from shkobba_eval.records.replay import RecordedTurn, Replay, ReplayedRound
from shkobba_eval.reports.wording import CATEGORY_NAMES, number

Grades = Sequence[Grade | None] | None

_STYLES = {"blunder": "bold red", "mistake": "red", "inaccuracy": "yellow", None: "dim"}


def game_tables(game: int, replay: Replay, grades: Grades) -> Iterator[RenderableType]:
    names = [printable(name) for name in replay.players]
    sides = [" and ".join(dict.fromkeys(names[side::2])) for side in range(2)]
    yield Text(f"Game {game}: {sides[0]} against {sides[1]}", "bold")
    each_grade = iter(grades) if grades else repeat(None)
    for index, played in enumerate(replay.rounds, 1):
        moves = table(f"round {index}", "player", "hand", "table", "move", left=5)
        for count, (step, grade) in enumerate(zip(played.steps, each_grade, strict=False)):
            hand, on_table, move = _cards_and_move(step)
            ends_deal = count % (HAND_SIZE * replay.rules.players) == 0
            cells = str(count or "cut"), names[step.seat], hand, on_table, move + _remark(grade)
            moves.add_row(*cells, end_section=ends_deal)
        yield moves
        yield Text(_outcome(played, sides))
    if replay.winner is not None:
        yield Text(f"The match goes to {sides[replay.winner]}.", "bold")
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


def game_as_data(replay: Replay, grades: Grades) -> dict[str, Any]:
    each_grade = iter(grades) if grades else repeat(None)
    rounds = [
        {
            "moves": list(map(_move_as_data, played.steps, each_grade)),
            "result": asdict(played.result) if played.result else None,
            "scores": played.scores,
        }
        for played in replay.rounds
    ]
    return {"players": replay.players, "rounds": rounds, "winner": replay.winner}


def _move_as_data(step: RecordedTurn, grade: Grade | None) -> dict[str, Any]:
    data: dict[str, Any] = {"seat": step.seat, "move": str(step.move)}
    if grade:
        loss = round(grade.loss, 4) if isfinite(grade.loss) else None
        data |= vars(grade) | {"best": str(grade.best), "loss": loss, "label": grade.label}
    return data


def _cards_and_move(step: RecordedTurn) -> list[Text]:
    state = step.view[0]["state"]
    move = step.move.pretty()
    if step.move.card is None:
        move += f" {face_of(CARD_TEXTS[state['cut_card']])}"
    elif step.shkobba:
        move += ", shkobba!"
    shown = state["hands"][step.seat], state["table"]
    faces = [" ".join(face_of(CARD_TEXTS[card]) for card in cards_in(cards)) for cards in shown]
    texts = [Text(text) for text in (*faces, move)]
    for text in texts:
        text.highlight_regex(r"\w[♦♥]", "red")
    return texts


def _remark(grade: Grade | None) -> Text:
    if grade is None or grade.agrees:
        return Text()
    loss = f" (+{grade.loss:.2f})" if grade.loss > 0 else ""
    remark = f"{grade.label}: better" if grade.label else "prefers"
    return Text(f"\n{remark} {grade.best.pretty()}{loss}", _STYLES[grade.label])


def _outcome(played: ReplayedRound, sides: list[str]) -> str:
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
