"""Teaching a network to read the other hands, from the cards that they really held."""

import numpy as np
from torch import Tensor

from shkobba_agents.candidates import take
from shkobba_agents.features import feature_set
from shkobba_agents.features.reading import is_readable, observations_to_move
from shkobba_agents.models.network import Network
from shkobba_env.encoding.observations import OBSERVATION_SLICES
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import MAX_SEATS, WAYS_TO_PASS, Floats, Ints, Records
from shkobba_train.updates.learner import Learner
from shkobba_train.updates.selfplay import Experience


def reading_loss(learner: Learner, experience: Experience, turns: Ints) -> Tensor:
    """The cross-entropy of the value of a card that another seat holds unseen, in these turns.

    The reader's factors multiply the fixed guess of the network's own version of the features.
    """
    network = learner.network
    assert isinstance(network, Network)
    turns = turns[is_readable(take(experience.seen, turns))]
    observations = observations_to_move(take(experience.seen, turns))
    unseen = observations[:, None, OBSERVATION_SLICES["unseen"]]
    passed = observations[:, OBSERVATION_SLICES["passed"]]
    passed = passed.reshape(len(turns), MAX_SEATS - 1, WAYS_TO_PASS, VALUES)
    factors = feature_set(network.spec.features).passed_factors[:, None]
    # Both are (turns, other seats, VALUES).
    guess = _by_value(unseen) * np.where(passed > 0, factors, 1).prod(axis=2)
    held = _by_value(_other_hands(take(experience.states, turns)) * unseen)

    weights = (learner.tensor(guess) * network.read(learner.tensor(observations))).clamp(min=1e-12)
    log_shares = weights.log() - weights.sum(2, keepdim=True).log()
    return -(learner.tensor(held) * log_shares).sum() / max(1, int(held.sum()))


def _by_value(cards: Floats) -> Floats:
    """Sets of cards `(..., 40)` as counts `(..., VALUES)`. A value's four suits are neighbours."""
    return cards[..., 0::4] + cards[..., 1::4] + cards[..., 2::4] + cards[..., 3::4]


def _other_hands(states: Records) -> Floats:
    """`(turns, other seats, 40)`, from the next seat on. A seat that isn't there holds nothing."""
    ahead, players = np.arange(1, MAX_SEATS), states["rules"]["players"][:, None]
    hands = np.take_along_axis(states["hands"], (states["turn"][:, None] + ahead) % players, axis=1)
    return ((hands * (ahead < players))[..., None] >> np.arange(DECK_SIZE) & 1).astype(np.float32)
