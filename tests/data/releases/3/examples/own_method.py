"""A training method of your own, with its own settings:

shkobba train quickstart method=examples/own_method.py:Reinforce options.entropy=0.05
"""

from numpy.random import Generator

from shkobba_train import Method, Rounds


class Reinforce(Method):
    """REINFORCE (Williams, 1992), with the critic as its baseline."""

    class Settings(Method.Settings):
        entropy: float = 0.02
        minibatches: int = 8

    settings: Settings

    def learn(self, rounds: Rounds, progress: float, random: Generator) -> dict[str, float]:
        advantages, returns = rounds.gae(gae_lambda=1)
        for batch in self.batches(rounds, self.settings.minibatches, random):
            log_policy, played = batch.log_policy, batch.played
            policy_loss = -(log_policy[played] * batch.by_turn(advantages)).mean()
            value_loss = (batch.values[played] - batch.by_turn(returns)).square().mean()
            entropy = -batch.total(log_policy.exp() * log_policy).mean()
            loss = policy_loss + self.settings.value_weight * value_loss
            loss -= self.settings.entropy * entropy
            figures = self.step(loss, {"entropy": entropy}, rounds.experience, batch.turns)
        return figures
