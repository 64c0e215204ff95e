"""The built-in model on observations. Its head scores an action from the cards that it moves.

A head with a free logit for each of the 1,096 actions must meet each capture many times to learn
about it. This one shares what it learns among all the actions that move the same cards.
"""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field, validate_call
from torch import Tensor, nn

from shkobba_agents.models.layers import perceptron
from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, KEEP_ACTION, NUM_ACTIONS
from shkobba_env.encoding.observations import OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.engine.cards import DECK_SIZE, VALUES

HIDDEN = (128, 64)

Width = Annotated[int, Field(ge=1, le=2048)]

_CARDS = np.arange(DECK_SIZE)
_VALUE = _CARDS // 4 + 1
_KIND = np.eye(2 * VALUES)[2 * (_VALUE - 1) + (_CARDS % 4 > 0)]
"""`cards @ _KIND` counts the diamond and the plain cards of each value: plain suits score alike."""

_CARD_COLUMNS = OBSERVATION_SLICES["cut_card"].stop
"""An observation begins with sets of cards, and this is where they end."""

_SUMS = VALUES + 2
"""A table's sum is 0 to 10, so that one card could sweep it, or else more."""


def _describe_actions() -> tuple[Tensor, Tensor]:
    """By action: the kinds laid, used and won, and keep or throw; then the change in the table."""
    played, taken = np.zeros((2, NUM_ACTIONS, DECK_SIZE))
    played[range(KEEP_ACTION), ACTION_CARD] = 1
    taken[:KEEP_ACTION] = ACTION_TAKEN[:, None] >> _CARDS & 1
    captures = taken.any(axis=1, keepdims=True)
    laid, used = played * ~captures, played * captures
    at_cut = np.eye(NUM_ACTIONS, 2, -KEEP_ACTION)
    cards = np.hstack([laid @ _KIND, used @ _KIND, (used + taken) @ _KIND, at_cut])
    return torch.tensor(cards).float(), torch.tensor((laid - taken) @ _VALUE).float()


class CardScorer(nn.Module):
    """A perceptron reads the observation, and a small head then scores each action in that context.

    `hidden` has the perceptron's widths, and `head` is the head's. Stored weights name only the
    options that their config gave, so these defaults never change.
    """

    kind: Tensor
    value: Tensor
    action_cards: Tensor
    sum_changes: Tensor

    @validate_call
    def __init__(
        self,
        hidden: Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)] = HIDDEN,
        head: Annotated[int, Field(ge=2, le=512)] = 64,
    ) -> None:
        super().__init__()
        action_cards, sum_changes = _describe_actions()
        for name, table in {
            "kind": torch.tensor(_KIND).float(),
            "value": torch.tensor(_VALUE).float(),
            "action_cards": action_cards,
            "sum_changes": sum_changes,
        }.items():
            self.register_buffer(name, table, persistent=False)

        inputs = OBSERVATION_SIZE - _CARD_COLUMNS // 2
        self.trunk = perceptron(inputs, hidden, 1 + head)
        self.shortcut = nn.Linear(inputs, 1 + head, bias=False)
        self.cards = nn.Linear(action_cards.shape[1], head, bias=False)
        self.table_left = nn.Linear(_SUMS, head, bias=False)
        self.head = perceptron(head, (head // 2,), 1)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """The logits `(turns, NUM_ACTIONS)` and the values `(turns,)`."""
        value, context, table_sum = self._read(observation)
        sums = table_sum[:, None] + self.sum_changes
        return self._logits(context[:, None], self.action_cards, sums), value

    def score_actions(
        self, observation: Tensor, turns: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`logits[turns, actions]` and the values, without the work for all the other actions."""
        value, context, table_sum = self._read(observation)
        sums = table_sum.index_select(0, turns) + self.sum_changes.index_select(0, actions)
        cards = self.action_cards.index_select(0, actions)
        return self._logits(context.index_select(0, turns), cards, sums), value

    def _read(self, observation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each turn: its value, the head's context `(turns, head)`, and the table's sum."""
        kinds = observation[:, :_CARD_COLUMNS].reshape(-1, DECK_SIZE) @ self.kind
        inputs = torch.cat([kinds.view(-1, _CARD_COLUMNS // 2), observation[:, _CARD_COLUMNS:]], 1)
        summary = self.trunk(inputs) + self.shortcut(inputs)
        table_sum = observation[:, OBSERVATION_SLICES["table"]] @ self.value
        return summary[:, 0], summary[:, 1:], table_sum

    def _logits(self, context: Tensor, cards: Tensor, sums: Tensor) -> Tensor:
        each_sum = torch.arange(_SUMS, dtype=sums.dtype, device=sums.device)
        left = (sums.clamp(0, _SUMS - 1)[..., None] == each_sum).float()
        return self.head((context + self.cards(cards) + self.table_left(left)).relu())[..., 0]
