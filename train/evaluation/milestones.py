"""The steps at which a run is evaluated or keeps its weights. They are the same for every seed."""

from typing import NamedTuple, Self

from shkobba_train.config.schema import Config
from shkobba_train.method import method_of


class Milestones(NamedTuple):
    """Step 0, the multiples of `every`, and the run's last step.

    A round may end early, so the moves after each update differ a little between seeds. A milestone
    belongs to the update that passes it. They lie at least an update apart, so none passes two.
    """

    every: int
    last: int
    update: int  # the most moves that one update plays

    @classmethod
    def of(cls, config: Config, every: int) -> Self:
        update = method_of(config)[0].moves_an_update(config)
        return cls(max(every, update), config.steps, update)

    def latest(self, moves: int) -> int:
        """The last milestone that a run has reached after this many moves."""
        if moves >= self.last:
            return self.last
        return min(moves, max(0, self.last - self.update)) // self.every * self.every

    def lies_between(self, moves_before: int, moves: int) -> bool:
        return self.latest(moves) > self.latest(moves_before)
