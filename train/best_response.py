"""`train_response`: how much can be won against an agent by training against it alone."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_env.system.shell import quoted
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table
from shkobba_eval.keywords import GivenRules, rules_among
from shkobba_eval.plain_data import plain, shown_fields
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.yardsticks.best_response import bound_line
from shkobba_train.config.exploit import exploit_config
from shkobba_train.config.reading import Overrides
from shkobba_train.runs.result import Run
from shkobba_train.runs.run import train


@dataclass(frozen=True, repr=False)
class TrainedResponse(Result):
    """What the `response`, an agent spec, wins on new shuffles, in points a round."""

    agent: str
    fingerprint: str | None
    response: str
    steps: int
    rounds: int
    margin: Estimate

    def parts(self) -> Iterator[Part]:
        counts = Column("steps", "moves trained", ","), Column("rounds", "new rounds", ",")
        columns = [Column("agent", "against"), Column("margin", "points a round", "+.3f"), *counts]
        yield Table("figures", columns, [shown_fields(self)])
        yield bound_line(self.agent, self.margin, "A longer or better search")
        yield Line(f"The response: {quoted(self.response)}", "command")

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def train_response(
    agent: AgentLike,
    out: str | os.PathLike[str] | None = None,
    *,
    overrides: Overrides = (),
    rules: GivenRules = None,
    **options: Any,
) -> TrainedResponse | Run | None:
    """Train the config `exploit` against an agent. The `options` are those of `train`.

    Where `train` gives no finished run, this returns what it does.
    """
    recipe = Recipe.of(agent)
    config = exploit_config(agent, rules_among([recipe], rules), overrides)
    run = train(config, out, name="exploit", **options)
    if run is None or run.stopped_by:
        return run
    [(name, duel)] = run.duels.items()
    fingerprint = run.fingerprints.get(name)
    return TrainedResponse(recipe.name, fingerprint, run.agent, run.steps, duel.games, duel.margin)
