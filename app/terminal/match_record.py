"""Writing down a match in the terminal as a game record."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from shkobba_env.engine.records import HAND_SIZE
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game
from shkobba_env.inputs import path_of
from shkobba_eval.records.record_file import RecordFile, RecordMark
from shkobba_eval.records.schema import RECORD_VERSION


class MatchRecord:
    """Follows a game from its start. Make each move through `play`."""

    def __init__(self, game: Game, players: Sequence[str]) -> None:
        self._game, self._players = game, players
        self._rounds: list[dict[str, Any]] = []
        self._note_deal()

    def play(self, move: Move) -> None:
        finished = len(self._game.rounds)
        self._game.play(move)
        if move.card:
            self._rounds[-1]["moves"].append(str(move))
        if len(self._game.rounds) > finished:
            self._rounds[-1]["points"] = self._game.rounds[-1].points
        self._note_deal()

    def _note_deal(self) -> None:
        position = self._game.position()
        if all(len(hand) == HAND_SIZE for hand in position["hands"]):
            if not position["moves"]:
                opening = {"cut": position["cut"], "table": position["table"]}
                self._rounds.append({**opening, "deals": [], "moves": []})
            self._rounds[-1]["deals"].append(position["hands"])

    def line(self) -> str:
        """The record so far. It is empty until cards have been dealt."""
        record = {
            "version": RECORD_VERSION,
            "rules": self._game.rules.to_dict(),
            "players": self._players,
            "rounds": self._rounds,
            "winner": self._game.winner,
        }
        return f"{json.dumps(record, separators=(',', ':'))}\n" if self._rounds else ""

    @contextmanager
    def added_to(self, name: str) -> Iterator[None]:
        """Add the record to a file however the block ends. A bad file is refused before it."""
        path = path_of(name)
        _append(path, "")
        try:
            yield
        finally:
            _append(path, self.line())


def _append(path: Path, line: str) -> None:
    with attempt(f"read {path}"):
        kept = path.read_bytes() if path.is_file() else b""
    if kept and not kept.startswith(b'{"version"'):
        raise ShkobbaError(f"{path} is not a file of game records. Name another.")
    with closing(RecordFile(path, RecordMark().after(kept))) as file:
        file.write(line if kept.endswith(b"\n") or not kept else f"\n{line}")
