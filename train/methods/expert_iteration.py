"""Expert iteration (Anthony, Tian and Barber, 2017): the network learns from its own search."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Arrays, Inputs
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.models.weights import with_prefix
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.mcts import TreeSearch
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_train.config.schema import Config
from shkobba_train.method import ROUND_BYTES, TURNS_A_ROUND, Figures, Method, averaged, minibatches
from shkobba_train.methods.advantages import Targets, link_deals, use_all_moves
from shkobba_train.selfplay import Rounds

_BUFFERED_TURN_BYTES = 1e3
_BY_TURN = "by_turn."


class ReplayBuffer:
    """Holds a network's inputs, oldest first. A turn's targets are more columns of `by_move`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.turns: Inputs | None = None

    def __len__(self) -> int:
        return len(self.turns.candidates.sizes) if self.turns else 0

    def extend(self, newer: Sequence[Inputs]) -> None:
        """Add some turns, and drop the oldest beyond the capacity."""
        candidates, by_turn, by_move = Inputs.joined([self.turns, *newer] if self.turns else newer)
        sizes = candidates.sizes[-self._capacity :]
        rows = int(sizes.sum())
        self.turns = Inputs(
            Candidates(starts_of(sizes), candidates.moves[-rows:]),
            {name: array[-len(sizes) :] for name, array in by_turn.items()},
            {name: array[-rows:] for name, array in by_move.items()},
        )

    def sample(self, size: int, random: np.random.Generator) -> Inputs:
        """Some turns, drawn with replacement."""
        assert self.turns is not None
        return self.turns.of_turns(random.integers(len(self), size=size))


class ExpertIteration(Method):
    """The workers pool their turns, so one replay buffer is all that a checkpoint needs."""

    @classmethod
    def memory(cls, config: Config, workers: int, turn: float, copies: int) -> dict[str, float]:
        rounds = config.steps / ROUND_MOVES + config.play.rounds
        buffered = min(config.search.buffer, rounds * TURNS_A_ROUND)
        return {
            "play.rounds": config.play.rounds / workers * ROUND_BYTES,
            "search.batch": config.search.batch / workers * turn,
            "search.buffer": buffered * _BUFFERED_TURN_BYTES * max(2, copies),
        }

    @cached_property
    def _buffer(self) -> ReplayBuffer:
        return ReplayBuffer(self.config.search.buffer)

    def player(self) -> Agent:
        settings = self.config.search
        model = self.learner.network.frozen()
        return TreeSearch(model, Budget(settings.simulations), settings.anchor)

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.search, rounds.experience
        own = to_arrays(_with_targets(rounds, self.learner.network))
        self._buffer.extend([from_arrays(load(part)) for part in self.group.exchange(save(own))])

        steps = []  # The buffer holds no hands, so a reader learns from the new turns alone.
        for turns in minibatches(len(experience.games), settings.batches, random):
            parts = self._losses(self._buffer.sample(self.group.share(settings.batch), random))
            loss = parts["policy_loss"] + settings.value_weight * parts["value_loss"]
            steps.append(self.step(loss, parts, experience, turns))
        return averaged(steps) | {"charts/buffer": len(self._buffer)}

    def _losses(self, batch: Inputs) -> dict[str, Tensor]:
        """The mean losses of a batch. The KL divergence is the network's from the search."""
        learner, size = self.learner, len(batch.candidates.sizes)
        searched, returns, value_weights = (
            learner.tensor(batch.by_move[name]) for name in ("policy", "returns", "value_weights")
        )
        logits, values = learner.outputs(batch)
        log_policy = learner.log_policy(logits, batch.candidates)
        policy_loss = -searched.dot(log_policy) / size
        value_loss = value_weights.dot((values - returns).square()) / (2 * size)
        with torch.no_grad():
            entropy = -log_policy.exp().dot(log_policy) / size
            divergence = policy_loss + searched.xlogy(searched).sum() / size
        return {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "approx_kl": divergence,
        }

    def state_dict(self) -> dict[str, Tensor]:
        arrays = to_arrays(self._buffer.turns) if self._buffer.turns else {}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self._buffer.turns = from_arrays({name: each.numpy() for name, each in state.items()})


def _with_targets(rounds: Rounds, network: Trainable) -> Inputs:
    """The network's inputs in half precision, with the search's policy and values as targets."""
    experience = rounds.experience
    turns, policy = np.ones(len(experience.games), dtype=np.bool_), experience.probabilities
    targets = Targets.empty(len(policy))
    use_all_moves(targets, experience, turns, experience.values, policy, network.critic)
    link_deals(targets, rounds, turns, experience.values)
    candidates, by_turn, by_move = experience.inputs
    columns = {"policy": policy, "returns": targets.returns, "value_weights": targets.value_weights}
    return Inputs(candidates, _halved(by_turn), _halved(by_move) | columns)


def _halved(arrays: Arrays) -> Arrays:
    return {
        name: array.astype(np.float16) if array.dtype == np.float32 else array
        for name, array in arrays.items()
    }


def to_arrays(turns: Inputs) -> Arrays:
    """Some turns as flat arrays by name, for a checkpoint or for another worker."""
    by_turn = {_BY_TURN + name: array for name, array in turns.by_turn.items()}
    return {"sizes": turns.candidates.sizes} | by_turn | turns.by_move


def from_arrays(arrays: Arrays) -> Inputs:
    """The turns again, with zeros for their moves: learning needs only how rows are grouped."""
    starts = starts_of(arrays["sizes"])
    by_move = {
        name: array
        for name, array in arrays.items()
        if name != "sizes" and not name.startswith(_BY_TURN)
    }
    groups = Candidates(starts, np.zeros(starts[-1], dtype=np.int64))
    return Inputs(groups, with_prefix(arrays, _BY_TURN), by_move)
