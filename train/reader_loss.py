"""Teaching a network to read the other hands, from the cards that they really held."""

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.candidates import take
from shkobba_agents.features.reading import is_readable, observations_to_move
from shkobba_agents.features.tensor_cards import BY_VALUE, parts_of
from shkobba_agents.features.v0.tensor_hands import passed_factors
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.records import MAX_SEATS, Ints, Records
from shkobba_train.learner import Learner
from shkobba_train.selfplay import Experience


def reading_loss(learner: Learner, experience: Experience, turns: Ints) -> Tensor:
    """The cross-entropy of the value of a card that another seat holds unseen, in these turns."""
    turns = turns[is_readable(take(experience.seen, turns))]
    observations = observations_to_move(take(experience.seen, turns))
    seen = parts_of(torch.from_numpy(observations))
    held = (_other_hands(take(experience.states, turns)) * seen["unseen"][:, None]) @ BY_VALUE
    guess = (seen["unseen"] @ BY_VALUE)[:, None] * passed_factors(seen)

    reading = learner.network.read(learner.tensor(observations))
    weights = (guess.to(reading) * reading).clamp(min=1e-12)
    log_shares = weights.log() - weights.sum(2, keepdim=True).log()
    return -(held.to(reading) * log_shares).sum() / max(1, int(held.sum()))


def _other_hands(states: Records) -> Tensor:
    """`(turns, other seats, 40)`, from the next seat on. A seat that isn't there holds nothing."""
    ahead, players = np.arange(1, MAX_SEATS), states["rules"]["players"][:, None]
    hands = np.take_along_axis(states["hands"], (states["turn"][:, None] + ahead) % players, axis=1)
    return torch.from_numpy((hands * (ahead < players))[..., None] >> np.arange(DECK_SIZE) & 1)
