"""A training method of your own, with its own settings:

shkobba train quickstart method=examples/own_method.py:Reinforce options.entropy=0.05
"""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from shkobba_train import Method, Rounds


class Reinforce(Method):
    """REINFORCE (Williams, 1992), with the critic as its baseline."""

    class Settings(Method.Settings):
        entropy: NonNegativeFloat = 0.02
        minibatches: PositiveInt = 8

    settings: Settings

    def learn(
        self, rounds: Rounds, progress: float, random: np.random.Generator
    ) -> dict[str, float]:
        learner, settings, experience = self.learner, self.settings, rounds.experience
        candidates = experience.candidates
        rewards = rounds.rewards[experience.games, experience.states["turn"] & 1]
        advantages = rewards - candidates.total(experience.probabilities * experience.values)
        places = experience.chosen - candidates.starts[:-1]  # of each move played, in its turn

        for turns in np.array_split(random.permutation(len(rewards)), settings.minibatches):
            inputs = learner.network.encode(*experience.seen_in(turns))
            logits, values = learner.outputs(inputs)
            log_policy = learner.log_policy(logits, inputs.candidates)
            played = learner.tensor(inputs.candidates.starts[:-1] + places[turns])
            parts = {
                "policy_loss": -(log_policy[played] * learner.tensor(advantages[turns])).mean(),
                "value_loss": (values[played] - learner.tensor(rewards[turns])).square().mean(),
                "entropy": -(log_policy.exp() * log_policy).sum() / len(turns),
            }
            loss = parts["policy_loss"] + settings.value_weight * parts["value_loss"]
            figures = self.step(
                loss - settings.entropy * parts["entropy"], parts, experience, turns
            )
        return figures
