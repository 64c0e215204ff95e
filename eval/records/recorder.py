"""Writing games as game records. docs/evaluation.md defines the format."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from shkobba_env.engine.moves import KEEP, THROW
from shkobba_env.engine.records import HAND_SIZE, KEPT, ROUND_MOVES, Ints
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, move_text
from shkobba_env.formats.positions import side_or_none
from shkobba_eval.batches import DuelBatch, Turn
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
