"""Models, bodies and methods that a researcher might write, well or badly."""

import torch
from torch import nn

from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE
from shkobba_train import Method


class Plain(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.read, self.head = nn.Linear(OBSERVATION_SIZE, width), nn.Linear(width, NUM_ACTIONS + 1)

    def forward(self, observation):
        outputs = self.head(self.read(observation))
        return outputs[:, 1:], outputs[:, 0]


class Awkward(Plain):
    """It has dropout, batch norm, a lazy layer, a shared, an unused and a frozen one."""

    def __init__(self):
        super().__init__()
        twice, frozen = nn.Linear(4, 4), nn.Linear(4, 4).requires_grad_(False)
        self.read = nn.Sequential(
            nn.LazyLinear(4), nn.BatchNorm1d(4), twice, nn.Dropout(0.3), twice, frozen
        )
        self.unused = nn.Linear(2, 2)

    def forward(self, observation, history):
        return super().forward(torch.cat([observation, history[:, :2] / NUM_ACTIONS], dim=1))


class Spy(Plain):
    def __init__(self):
        super().__init__()
        self.calls = []

    def forward(self, observation, history):
        self.calls.append((self.training, torch.is_grad_enabled(), observation, history))
        return super().forward(observation)


class Faulty(Plain):
    def __init__(self, fault):
        super().__init__()
        self.fault = fault
        if fault == "double":
            self.extra = nn.Parameter(torch.zeros(1).double())

    def forward(self, observation):
        logits, value = super().forward(observation)
        return {
            "no value": lambda: logits,
            "few logits": lambda: (logits[:, :40], value),
            "many values": lambda: (logits, logits),
            "nan logits": lambda: (logits * torch.nan, value),
            "infinite value": lambda: (logits, value / 0),
            "detached": lambda: (logits.detach(), value),
            "raises": lambda: self.head(observation),
        }.get(self.fault, lambda: (logits, value))()


class TwoFaced(Plain):
    def score_actions(self, observation, turns, actions):
        logits, value = self(observation)
        return -logits[turns, actions], value


def shared_body(inputs, hidden):
    twice = nn.Linear(hidden[0], hidden[0])
    layers = nn.Linear(inputs, hidden[0]), twice, nn.Dropout(0.3), twice, nn.Linear(hidden[0], 2)
    return nn.Sequential(*layers)


def headless_body(inputs, hidden):
    return nn.Linear(inputs, hidden[0])


def not_a_module():
    return {}


class Unfinished(Method):
    pass
