"""Writing a batch's games as records. docs/evaluation.md defines the format."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import HAND_SIZE
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, move_text
from shkobba_env.formats.positions import side_or_none
from shkobba_eval.batches import DuelBatch, Turn

RECORD_VERSION = 1

# There are only so many moves and hands, and spelling them out is most of the work.
_move_text = lru_cache(maxsize=None)(move_text)
_card_texts = lru_cache(maxsize=2**15)(card_texts)


class Recorder:
    """Watches a batch's turns. `names` has one name for each of its agents, A's first."""

    def __init__(self, batch: DuelBatch, names: Sequence[str]) -> None:
        self._batch, self._names = batch, names
        self._rounds: list[list[dict[str, Any]]] = [[] for _ in batch.games]

    def watch(self, turn: Turn) -> None:
        games, players = self._batch.games, self._batch.schedule.rules.players
        states = games["state"]
        for row, move in zip(turn.rows.tolist(), turn.moves.tolist(), strict=True):
            if move < KEEP:
                self._rounds[row][-1]["moves"].append(_move_text(move))
                continue
            cut = {"card": CARD_TEXTS[states["cut_card"][row]], "choice": move_text(move)}
            table = card_texts(states["table"][row])
            self._rounds[row].append({"cut": cut, "table": table, "deals": [], "moves": []})

        dealt = turn.rows[states["in_hands"][turn.rows] == HAND_SIZE * players]
        for row, hands in zip(dealt, states["hands"][dealt, :players].tolist(), strict=True):
            self._rounds[row][-1]["deals"].append(list(map(_card_texts, hands)))
        for row in turn.rows[turn.ended]:
            self._rounds[row][-1]["points"] = games["result"]["points"][row].tolist()

    def lines(self) -> str:
        """One line a game, once the batch is over."""
        batch = self._batch
        rules = batch.schedule.rules.to_dict()
        records = (
            {
                "version": RECORD_VERSION,
                "rules": rules,
                "players": [self._names[place] for place in batch.seating[row]],
                "seed": batch.schedule.seed,
                "deal": batch.chunk[row // 2],
                "rounds": rounds,
                "winner": side_or_none(batch.games["winner"][row]),
            }
            for row, rounds in enumerate(self._rounds)
        )
        return "".join(f"{json.dumps(record, separators=(',', ':'))}\n" for record in records)


class RecordFile:
    """Checked before any game is played. An earlier record stays until there are new games."""

    def __init__(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        self._path = Path(path).expanduser()
        with attempt(f"write {self._path}"):
            self._holds_old_games = self._path.is_file() and self._path.stat().st_size > 0
            if self._holds_old_games and not overwrite:
                raise ShkobbaError(f"{self._path} exists. Name another file, or add --overwrite.")
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a", encoding="utf-8", newline="\n")

    def write(self, lines: str) -> None:
        with attempt(f"write {self._path}"):
            if self._holds_old_games:
                self._file.truncate(0)
                self._holds_old_games = False
            self._file.write(lines)
            self._file.flush()

    def close(self) -> None:
        with suppress(OSError):  # `write` has reported whatever could not be written.
            self._file.close()
