"""Neural fictitious self-play (Heinrich and Silver, 2016), as a method with two networks:

shkobba train endgame method=examples/nfsp.py:Nfsp
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from shkobba_train import Method, Rounds


class Nfsp(Method):
    """One network learns a best response by Q-learning. The run's agent learns its average play."""

    class Settings(Method.Settings):
        anticipation: float = 0.25  # the share of episodes in which a seat plays the best response
        replay: int = 20_000
        reservoir: int = 100_000
        batch: int = 256
        batches: int = 16

    settings: Settings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.published = self.add_learner()
        self.transitions = self.add_buffer(self.settings.replay)
        self.responses = self.add_buffer(self.settings.reservoir, reservoir=True)

    def collect(self, random: Generator) -> tuple[Rounds, Any]:
        games = self.arena.deal(random)
        seats = len(games), self.arena.episode.rules.players
        responds = random.random(seats) < self.settings.anticipation
        # The first network's loss reaches only its values, so it plays by those. It needs no
        # random moves, since it learns from the average policy's as well.
        players = self.published.agent(), self.learner.agent()
        return self.arena.play(games, random, players, responds), responds

    def learn(self, data: Any, progress: float, random: Generator) -> dict[str, float]:
        self.remember(*data, random)
        q, average, size = self.learner, self.published, self.settings.batch
        for _ in range(self.settings.batches):
            turns = self.transitions.sample(size, random)
            errors = q.outputs(turns)[1] - q.tensor(turns.by_move["target"])
            q.step(q_loss := q.tensor(turns.by_move["played"]).dot(errors.square()) / size)

            turns = self.responses.sample(size, random)
            log_policy = average.log_policy(average.outputs(turns)[0], turns.candidates)
            average.step(loss := -average.tensor(turns.by_move["played"]).dot(log_policy) / size)
        return {"losses/q": q_loss.item(), "losses/average": loss.item()}

    def remember(self, rounds: Rounds, responds: Any, random: Generator) -> None:
        """A move's target is the best value at its seat's next turn, or else the reward."""
        experience, rows = rounds.experience, rounds.experience.candidates
        games, seats = experience.games, experience.states["turn"]
        values = self.learner.network.frozen().score(experience.inputs)[1]
        later, best = experience.next_turns(4 * games + seats), values[rows.best(values)]
        targets = np.where(later < 0, rounds.rewards[games, seats & 1], best[later])
        played = np.bincount(experience.chosen, minlength=len(values)).astype(np.float32)
        self.transitions.add(experience.inputs, random, played=played, target=targets[rows.turns])
        own = np.flatnonzero(responds[games, seats])
        _, own_rows = rows.of_turns(own)
        self.responses.add(experience.inputs.of_turns(own), random, played=played[own_rows])
