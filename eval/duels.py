"""Two agents on duplicate deals, in this process."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from shkobba_agents.agent import Agent
from shkobba_env.rules import Rules
from shkobba_eval.batches import DuelBatch
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import CATEGORIES, Score, Scorer
from shkobba_eval.stats.intervals import Estimate


@dataclass(frozen=True)
class DuelResult:
    """How A did against B."""

    games: int
    """The rounds or the matches played, two to a deal."""
    margin: Estimate
    """A's points a round less B's."""
    win_rate: Estimate
    """A's share of the games. A drawn round is half a win."""
    points: Mapping[str, tuple[float, float]]
    """By category, A's and B's points a round."""

    @classmethod
    def from_score(cls, score: Score) -> Self:
        sample = score.sample
        a_points, b_points = (score.points / max(1, sample.rounds)).tolist()
        points = dict(zip(CATEGORIES, zip(a_points, b_points, strict=True), strict=True))
        return cls(2 * sample.deals, sample.margin(), sample.win_rate(), points)


def duel(
    a: Agent,
    b: Agent,
    *,
    rules: Rules = Rules(),  # noqa: B008
    rounds: int | None = None,
    matches: int | None = None,
    seed: int = 0,
) -> DuelResult:
    """Play an even number of single rounds, or of whole matches, two to a deal.

    The seed decides the deals and the agents' random choices: both agents are reseeded.
    """
    schedule = Schedule.of(rules, rounds, matches, seed)
    score = Score()
    for chunk in schedule.chunks():
        batch = DuelBatch(([a], [b]), schedule, chunk)
        scorer = Scorer(batch)
        for turn in batch.turns():
            scorer.watch(turn)
        score += scorer.score()
    return DuelResult.from_score(score)
