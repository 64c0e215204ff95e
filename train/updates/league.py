"""The learner's opponents and partners: past versions of itself and named agents."""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.loading.levels import network_agent
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.models.model import Model
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.models.weights import with_prefix
from shkobba_env.engine.records import MAX_SEATS
from shkobba_train.config.schema import PAST, LeagueConfig, is_past
from shkobba_train.updates.selfplay import LEARNER, Players


class League:
    """The named agents, and `past`: the latest few copies of the network, oldest first."""

    def __init__(self, settings: LeagueConfig, network: Trainable) -> None:
        self._settings = settings
        names = dict.fromkeys([*settings.opponents, *settings.partners])
        self._named = {name: load_agent(name) for name in names if not is_past(name)}
        self.past = deque([network.copy()], maxlen=settings.past_kept)
        for name in filter(is_past, names):  # A wrong setting is refused at once.
            _past_agent(name, network)

    def remember(self, network: Trainable, steps_before: int, steps: int) -> None:
        """Keep a copy whenever the run passes a multiple of `past_every`."""
        if steps // self._settings.past_every > steps_before // self._settings.past_every:
            self.past.append(network.copy())

    def draw(self, games: int, random: np.random.Generator) -> Players:
        """An opponent and perhaps a partner, and the seats that they take.

        Each serves a whole update, so that it plays in large batches.
        """
        settings = self._settings
        agents = [self._one_of(settings.opponents, settings.share, random)]
        with_opponent = random.random(games) < settings.share
        as_partner = random.random(games) < settings.as_partner
        seats = np.full((games, MAX_SEATS), LEARNER)
        seats[with_opponent, 1::2] = seats[with_opponent & as_partner, 2] = 0
        if settings.partners:
            agents.append(self._one_of(settings.partners, settings.partner_share, random))
            seats[random.random(games) < settings.partner_share, 2] = 1
        seats[1::2] = np.roll(seats[1::2], 1, axis=1)  # In half the games it is the other side.
        return Players(agents, seats)

    def _one_of(self, names: tuple[str, ...], share: float, random: np.random.Generator) -> Agent:
        name = names[random.integers(len(names))]
        if is_past(name):
            past = self.past[random.integers(len(self.past))]
            # Freezing takes a millisecond, which is wasted on an agent that gets no seat.
            agent = _past_agent(name, past.frozen() if share else past)
        else:
            agent = self._named[name]
        agent.reseed(int(random.integers(2**62)))
        return agent

    def state_dict(self) -> dict[str, Tensor]:
        by_values = [network.spec.by_values for network in self.past]
        return ({"by_values": torch.tensor(by_values)} if any(by_values) else {}) | {
            f"{index}.{name}": tensor
            for index, network in enumerate(self.past)
            for name, tensor in network.state_dict().items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        template, by_values = self.past[0], state.get("by_values", torch.empty(0)).tolist()
        self.past.clear()
        while weights := with_prefix(state, f"{len(self.past)}."):
            network = template.copy()
            network.load_state_dict(weights)
            network.play_by_values(bool(by_values and by_values[len(self.past)]))
            self.past.append(network)

    def close(self) -> None:
        for agent in self._named.values():
            agent.close()


def _past_agent(name: str, model: Model) -> Agent:
    """A past version, with the settings of a name such as `past:sample=true`."""
    items = (item.partition("=") for item in name.partition(":")[2].split(",") if item)
    settings = {key.strip(): value.strip() for key, _, value in items}
    return network_agent({2: model, 4: model}, PAST, settings, None)
