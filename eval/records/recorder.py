"""Writing games as game records. docs/evaluation.md defines the format."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.moves import KEEP, THROW
from shkobba_env.engine.records import HAND_SIZE, KEPT, ROUND_MOVES, Ints, Records
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, move_text
from shkobba_env.formats.positions import side_or_none
from shkobba_env.rules import Rules
from shkobba_eval.batches import DuelBatch
from shkobba_eval.records.schema import RECORD_VERSION

# There are only so many moves and hands, and spelling them out is most of the work.
_move_text = lru_cache(maxsize=None)(move_text)
_card_texts = lru_cache(maxsize=2**15)(card_texts)


class Recorder:
    """Writes down some GAME records as they are played. Make it before the first move."""

    def __init__(self, games: Records, rules: Rules) -> None:
        self._games, self._rules = games, rules
        self._heading = {"version": RECORD_VERSION, "rules": rules.to_dict()}
        self._rounds: list[list[dict[str, Any]]] = [[] for _ in games]
        self._note_deals(np.arange(len(games)))

    def watch(self, rows: Ints, moves: Ints, ended: NDArray[np.bool_]) -> None:
        """Add the move just made in each of these games. `ended` says which ended a round."""
        for row, move in zip(rows.tolist(), moves.tolist(), strict=True):
            if move < KEEP:
                self._rounds[row][-1]["moves"].append(_move_text(move))
        for row in rows[ended]:
            self._rounds[row][-1]["points"] = self._games["result"]["points"][row].tolist()
        self._note_deals(rows)

    def line(self, row: int, players: Sequence[str], **origin: int) -> str:
        """One game's record so far. It is empty until cards have been dealt."""
        rounds, winner = self._rounds[row], side_or_none(self._games["winner"][row])
        record = {**self._heading, "players": players, **origin, "rounds": rounds, "winner": winner}
        return f"{json.dumps(record, separators=(',', ':'))}\n" if rounds else ""

    def lines(self, batch: DuelBatch) -> str:
        """The records of a batch's games, each with its seed and the number of its shuffle."""
        seated = ([batch.names[place] for place in seats] for seats in batch.seating)
        return "".join(
            self.line(row, players, seed=batch.schedule.seed, deal=batch.chunk[row // 2])
            for row, players in enumerate(seated)
        )

    def _note_deals(self, rows: Ints) -> None:
        """Add the hands of those games that have just been dealt. A first deal opens a round."""
        rules, states = self._rules, self._games["state"]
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
