"""A model of your own, which attends over the round's history:

shkobba train observations network.model=examples/own_model.py:Attentive network.options.width=32
"""

import torch
from torch import Tensor, nn

from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE


class Attentive(nn.Module):
    """The observation asks the earlier moves a question, and the answer helps to score actions."""

    def __init__(self, width: int = 64, dropout: float = 0.0) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Linear(OBSERVATION_SIZE, width), nn.ReLU())
        self.moves = nn.Embedding(1 + NUM_ACTIONS, width)  # 0 is padding, then each action.
        self.ages = nn.Parameter(torch.randn(36, width))  # The newest move comes first.
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Dropout(dropout))
        self.policy, self.value = nn.Linear(width, NUM_ACTIONS), nn.Linear(width, 1)

    def forward(self, observation: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
        query, moves = self.read(observation), self.moves(history) + self.ages
        scores = (moves * query[:, None]).sum(2) / query.shape[1] ** 0.5
        # A round's first turn has nothing but padding, so -inf here would give NaN.
        weights = scores.masked_fill(history == 0, -1e4).softmax(1) * (history > 0)
        mixed = self.mix(torch.cat([query, (weights[..., None] * moves).sum(1)], dim=1))
        return self.policy(mixed), self.value(mixed)[:, 0]
