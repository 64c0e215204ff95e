"""Writing games as game records. docs/records.md defines the format."""

import json
import os
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from shkobba_env.engine.moves import KEEP, THROW
from shkobba_env.engine.records import HAND_SIZE, KEPT, ROUND_MOVES, Ints
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, move_text
from shkobba_env.formats.positions import side_or_none
from shkobba_env.inputs import path_of
from shkobba_eval.batches import DuelBatch, Turn
from shkobba_eval.files import replace_files
from shkobba_eval.records.schema import RECORD_VERSION

# There are only so many moves and hands, and spelling them out is most of the work.
_move_text = lru_cache(maxsize=None)(move_text)
_card_texts = lru_cache(maxsize=2**15)(card_texts)


class Recorder:
    """Writes down a batch's games as they are played. Make it before the first move."""

    def __init__(self, batch: DuelBatch) -> None:
        self._batch = batch
        self._rounds: list[list[dict[str, Any]]] = [[] for _ in batch.games]
        self._note_deals(np.arange(len(batch.games)))

    def watch(self, turn: Turn) -> None:
        for row, move in zip(turn.rows.tolist(), turn.moves.tolist(), strict=True):
            if move < KEEP:
                self._rounds[row][-1]["moves"].append(_move_text(move))
        for row in turn.rows[turn.ended]:
            self._rounds[row][-1]["points"] = self._batch.games["result"]["points"][row].tolist()
        self._note_deals(turn.rows)

    def _note_deals(self, rows: Ints) -> None:
        """Add the hands of those games that have just been dealt. A first deal opens a round."""
        rules, states = self._batch.schedule.rules, self._batch.games["state"]
        deal_size = HAND_SIZE * rules.players
        dealt = rows[states["in_hands"][rows] == deal_size]
        for row in dealt[states["deck_size"][dealt] == ROUND_MOVES - deal_size]:
            state, opening = states[row], {}
            if rules.cut:
                choice = move_text(KEEP if state["cut_choice"] == KEPT else THROW)
                opening["cut"] = {"card": CARD_TEXTS[state["cut_card"]], "choice": choice}
            table = card_texts(state["table"])
            self._rounds[row].append({**opening, "table": table, "deals": [], "moves": []})
        for row, hands in zip(dealt, states["hands"][dealt, : rules.players].tolist(), strict=True):
            self._rounds[row][-1]["deals"].append(list(map(_card_texts, hands)))

    def lines(self) -> str:
        """One line a game, once the batch is over."""
        batch = self._batch
        rules = batch.schedule.rules.to_dict()
        records = (
            {
                "version": RECORD_VERSION,
                "rules": rules,
                "players": [batch.names[place] for place in batch.seating[row]],
                "seed": batch.schedule.seed,
                "deal": batch.chunk[row // 2],
                "rounds": rounds,
                "winner": side_or_none(batch.games["winner"][row]),
            }
            for row, rounds in enumerate(self._rounds)
        )
        return "".join(f"{json.dumps(record, separators=(',', ':'))}\n" for record in records)


class RecordFile:
    """A file of game records that only ever holds whole lines.

    Opening it shows, before any game is played, that it can be written. With `overwrite`, an
    earlier file stays until the first new games are safely on disk. Without it, a file is added to
    only if it holds exactly the `resumed` games that a tournament has taken over.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, resumed: int = 0
    ) -> None:
        self._path = path_of(path)
        with attempt(f"write {self._path}"):
            self._holds_old_games = self._path.is_file() and self._path.stat().st_size > 0
            if self._holds_old_games and not overwrite:
                self._check_is_continued(resumed)
                self._holds_old_games = False
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("ab", buffering=0)

    def write(self, lines: str) -> None:
        """Add these lines, or none of them."""
        with attempt(f"write {self._path}"):
            if self._holds_old_games:
                self._file.close()
                replace_files({self._path: lines.encode()})
                self._file, self._holds_old_games = self._path.open("ab", buffering=0), False
            else:
                self._append(memoryview(lines.encode()))

    def _check_is_continued(self, resumed: int) -> None:
        if not resumed:
            raise ShkobbaError(f"{self._path} exists. Name another file, or add --overwrite.")
        with self._path.open("rb") as file:
            games = sum(line.startswith(b'{"version"') and line.endswith(b"\n") for line in file)
        if games != resumed:
            raise ShkobbaError(
                f"{self._path} holds {games:,} games, and {resumed:,} of the report's are kept. "
                "Name another file, which will get the games that are played now."
            )

    def _append(self, rest: memoryview) -> None:
        size = os.fstat(self._file.fileno()).st_size
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        finally:
            if rest:
                with suppress(OSError):  # A pipe cannot take anything back.
                    self._file.truncate(size)

    def close(self) -> None:
        self._file.close()
