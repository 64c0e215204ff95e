"""Two agents on duplicate shuffles, in this process."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any, Protocol, Self, TypeAlias

from shkobba_agents.agent import Agent
from shkobba_agents.external.python_bot import PythonBot
from shkobba_agents.specs import load_agent
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.rules import Rules, as_rules
from shkobba_eval.batches import DuelBatch, Team
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import CATEGORIES, Score, Scorer
from shkobba_eval.stats.intervals import Estimate

_AT_ONCE = 512  # shuffles


class Chooser(Protocol):
    def choose(self, view: dict[str, Any], /) -> Move | str: ...


Duellist: TypeAlias = Agent | Chooser | str | os.PathLike[str]


@dataclass(frozen=True)
class DuelResult:
    """How A did against B."""

    games: int
    """The rounds or the matches played, two to a shuffle."""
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
        return cls(2 * sample.shuffles, sample.margin(), sample.win_rate(), points)


def duel(
    a: Duellist,
    b: Duellist,
    *,
    rules: Rules | Mapping[str, Any] = Rules(),  # noqa: B008
    rounds: int | None = None,
    matches: int | None = None,
    seed: int = 0,
) -> DuelResult:
    """Play an even number of single rounds, or of whole matches, two to a shuffle.

    Each side is an agent, an agent spec, or any object with `choose(view)`. The seed decides the
    shuffles and the agents' random choices: both agents are reseeded.
    """
    schedule = Schedule.of(as_rules(rules), rounds, matches, seed)
    with ExitStack() as loaded:
        teams = [_agent_for(a, loaded)], [_agent_for(b, loaded)]
        score = score_of(teams, schedule, [_name_of(a), _name_of(b)], schedule.chunks())
    return DuelResult.from_score(score)


def score_of(
    teams: tuple[Team, Team], schedule: Schedule, names: Sequence[str], chunks: Iterable[range] = ()
) -> Score:
    """Play these chunks of a schedule's shuffles, or by default all of it in a few large ones."""
    score, shuffles = Score(), range(schedule.shuffles)
    for chunk in chunks or (shuffles[start:][:_AT_ONCE] for start in shuffles[::_AT_ONCE]):
        batch = DuelBatch(teams, schedule, chunk, names)
        scorer = Scorer(batch)
        for turn in batch.turns():
            scorer.watch(turn)
        score += scorer.score()
    return score


def _name_of(side: Duellist) -> str:
    return os.fspath(side) if isinstance(side, str | os.PathLike) else type(side).__name__


def _agent_for(side: Any, loaded: ExitStack) -> Agent:
    """Only an agent that is loaded here is closed when the duel ends."""
    if isinstance(side, str | os.PathLike):
        return loaded.enter_context(closing(load_agent(side)))
    if isinstance(side, type):
        raise ShkobbaError(f"duel takes an object, not its class: write {side.__name__}().")
    if hasattr(side, "act") and hasattr(side, "reseed"):
        return side
    if hasattr(side, "choose"):
        return PythonBot(_name_of(side), lambda: side)
    raise ShkobbaError(
        f"duel takes an Agent, an agent spec or an object with choose(view), not {brief(side)}. "
        "For a function or a module of observations, see policy_agent."
    )
