"""A seat's observation and information state for OpenSpiel. Both come from its view alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyspiel

from shkobba_env.encoding.observations import OBSERVATION_SIZE, observe
from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.records import HAND_SIZE, KEPT, ROUND_MOVES, THROWN, View
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import view_of, view_to_dict
from shkobba_env.inputs import whole_number

_RECALL = {"cut_card": (DECK_SIZE,), "cut_choice": (2,), "moves": (ROUND_MOVES, 2, DECK_SIZE)}
_CARDS = np.arange(DECK_SIZE)
_LEFT_OUT = ("rules", "round", "winner", "legal")


class SeatObserver:
    """What OpenSpiel wants of an observer: a `tensor`, and its parts by name in `dict`."""

    def __init__(self, kind: Any, params: Any, shapes: Mapping[str, tuple[int, ...]]) -> None:
        if params:
            raise ShkobbaError(f"an observation of Shkobba takes no parameters, not {params}.")
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if kind is not None and not (kind.public_info and kind.private_info == own):
            raise ShkobbaError(
                "an observation of Shkobba is all that one seat knows, and no other."
            )
        ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], dtype=np.float32)
        parts = zip(shapes, np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shapes[name]) for name, part in parts}


class Observer(SeatObserver):
    """The environments' observation. With perfect recall, the cut and every move follow it."""

    def __init__(self, kind: Any, params: Any) -> None:
        self._recalls = kind is not None and kind.perfect_recall
        shapes = {"observation": (OBSERVATION_SIZE,), **(_RECALL if self._recalls else {})}
        super().__init__(kind, params, shapes)

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        if not state.is_chance_node():
            views = _views(state, player)
            self.dict["observation"][:] = observe(views)[0][0]
            if self._recalls:
                self._recall(views[0])

    def string_from(self, state: Any, player: int) -> str:
        if state.is_chance_node():
            return f"shuffling\nseat: {player}"
        view = view_to_dict(_views(state, player)[0])
        if not self._recalls:
            in_this_deal = HAND_SIZE * len(view["hand_sizes"]) - sum(view["hand_sizes"])
            view["moves"] = view["moves"][max(0, len(view["moves"]) - in_this_deal) :]
        return described(view)

    def _recall(self, view: View) -> None:
        state, history = view["state"], view["history"]
        if state["cut_card"] != NO_CARD:
            self.dict["cut_card"][state["cut_card"]] = 1
        self.dict["cut_choice"][:] = state["cut_choice"] == KEPT, state["cut_choice"] == THROWN
        moves = history["moves"][: history["size"], None]
        self.dict["moves"][: len(moves), 0] = moves >> DECK_SIZE == _CARDS
        self.dict["moves"][: len(moves), 1] = moves >> _CARDS & 1


def _views(state: Any, player: int) -> Any:
    return view_of(state.record, whole_number(player, "a player", 0, state.num_players() - 1))


def described(data: Mapping[str, Any]) -> str:
    """A view or a position, with a line for each key that can change within a round."""
    return "\n".join(f"{key}: {_words(data[key])}" for key in data if key not in _LEFT_OUT)


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return "-" if value is None else str(value)
    return (" | " if value and isinstance(value[0], list) else " ").join(map(_words, value))
