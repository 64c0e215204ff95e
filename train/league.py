"""The learner's opponents: past versions of itself and named agents."""

from collections import deque

import numpy as np
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.levels import network_agent
from shkobba_agents.models.model import Model
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.models.weights import with_prefix
from shkobba_agents.specs import load_agent
from shkobba_env.engine.records import MAX_SEATS
from shkobba_train.config.schema import PAST, LeagueConfig, is_past
from shkobba_train.selfplay import Flags


class League:
    """The named agents, and `past`: the latest few copies of the network, oldest first."""

    def __init__(self, settings: LeagueConfig, network: Trainable) -> None:
        self._settings = settings
        names = {name for name in settings.opponents if not is_past(name)}
        self._named = {name: load_agent(name) for name in names}
        self.past = deque([network.copy()], maxlen=settings.past_kept)
        for name in filter(is_past, settings.opponents):  # A wrong setting is refused at once.
            _past_agent(name, network)

    def remember(self, network: Trainable, steps_before: int, steps: int) -> None:
        """Keep a copy whenever the run passes a multiple of `past_every`."""
        if steps // self._settings.past_every > steps_before // self._settings.past_every:
            self.past.append(network.copy())

    def draw_opponent(self, games: int, random: np.random.Generator) -> tuple[Agent, Flags]:
        """An opponent, and the seats that it takes, as flags of shape `(games, MAX_SEATS)`.

        One opponent serves a whole update, so that it plays in large batches.
        """
        settings = self._settings
        name = settings.opponents[random.integers(len(settings.opponents))]
        if is_past(name):
            past = self.past[random.integers(len(self.past))]
            # Freezing takes a millisecond, which is wasted on an opponent that gets no seat.
            opponent = _past_agent(name, past.frozen() if settings.share else past)
        else:
            opponent = self._named[name]
        opponent.reseed(int(random.integers(2**62)))

        with_opponent = random.random(games) < settings.share
        as_partner = random.random(games) < settings.as_partner
        seats = np.zeros((games, MAX_SEATS), dtype=np.bool_)
        seats[:, 1] = seats[:, 3] = with_opponent
        seats[:, 2] = with_opponent & as_partner
        seats[1::2] = np.roll(seats[1::2], 1, axis=1)  # In half the games it is the other side.
        return opponent, seats

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{index}.{name}": tensor
            for index, network in enumerate(self.past)
            for name, tensor in network.state_dict().items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        template = self.past[0]
        self.past.clear()
        while weights := with_prefix(state, f"{len(self.past)}."):
            self.past.append(template.copy())
            self.past[-1].load_state_dict(weights)

    def close(self) -> None:
        for agent in self._named.values():
            agent.close()


def _past_agent(name: str, model: Model) -> Agent:
    """A past version, with the settings of a name such as `past:sample=true`."""
    items = (item.partition("=") for item in name.partition(":")[2].split(",") if item)
    settings = {key.strip(): value.strip() for key, _, value in items}
    return network_agent({2: model, 4: model}, PAST, settings, None)
