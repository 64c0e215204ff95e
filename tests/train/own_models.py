"""Models, bodies and methods that a researcher might write, well or badly."""

import warnings

import numpy as np
import torch
from torch import nn

from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE
from shkobba_train import Method
from shkobba_train.methods.ppo import Ppo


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


class Uncopyable(Plain):
    """`deepcopy` refuses both kinds of norm and a kept activation. It builds a table on demand."""

    def __init__(self):
        super().__init__()
        with warnings.catch_warnings(action="ignore"):
            nn.utils.weight_norm(self.read)
        nn.utils.spectral_norm(self.head)
        self.register_buffer("table", None)

    def forward(self, observation):
        if self.table is None:
            self.table = torch.linspace(0, 1, NUM_ACTIONS)
        self.latest = super().forward(observation)
        return self.latest[0] * self.table, self.latest[1]


class InPlace(Plain):
    def forward(self, observation):
        outputs = self.head(self.read(observation).tanh().mul_(2))
        return outputs[:, 1:], outputs[:, 0]


class SpyingBody(nn.Sequential):
    """Its second batch norm is frozen."""

    def __init__(self, inputs, hidden):
        super().__init__(
            nn.BatchNorm1d(inputs), nn.BatchNorm1d(inputs).eval(), nn.Linear(inputs, 2)
        )
        self.given = []

    def forward(self, features):
        self.given.append(features)
        return super().forward(features)


class Zeroing(Ppo):
    def step(self, *arguments):
        self.learner.network.zero_grad()
        return super().step(*arguments)


class TwoNetworks(Ppo):
    """The second network learns to play each turn's first move, and is the run's agent."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.published = self.add_learner()

    def learn(self, rounds, progress, random):
        for _ in range(5):
            batch = self.published.batch(rounds.experience, np.arange(len(rounds.experience.games)))
            self.published.step(-batch.log_policy[rounds.experience.candidates.starts[:-1]].mean())
        return super().learn(rounds, progress, random)
