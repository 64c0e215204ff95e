"""The duels that measure a run: short ones between updates, and long ones at its end."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

import torch

from shkobba_agents.agent import Agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.models.weights import load_model
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_eval.duels import DuelResult, duel, score_of
from shkobba_eval.schedule import Schedule
from shkobba_train.config.schema import EQUILIBRIUM, PAST, Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import tuned_for_one_core
from shkobba_train.evaluation.agent import held_out_seed, trained_agent
from shkobba_train.methods.registry import method_of
from shkobba_train.trainer import Trainer

_TRAINING_MOVES_A_TEST_MOVE = 12
"""The default pace of evaluations. It keeps them under a tenth of a run against quick opponents."""

_FEWEST_EVALUATIONS = 10
"""After the one at step 0. A run too short for so many at that pace is evaluated more often."""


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


def evaluation_steps(config: Config) -> Milestones:
    settings = config.evaluation
    pace = _TRAINING_MOVES_A_TEST_MOVE * ROUND_MOVES * settings.rounds * len(margin_tags(config))
    return Milestones.of(config, settings.every or min(pace, config.steps // _FEWEST_EVALUATIONS))


def margin_tags(config: Config) -> list[str]:
    """The tags of the margins. The last of them decides which checkpoint is the best."""
    names = [EQUILIBRIUM] if config.play.position else [PAST, *config.evaluation.opponents]
    return [f"margin/{name}" for name in names]


class Monitor:
    """One worker's part in the evaluations between updates."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._opponents = {name: load_agent(name) for name in config.evaluation.opponents}
        self._deal: FifthDeal | None = None
        self.is_due = evaluation_steps(config).lies_between

    def evaluate(self, trainer: Trainer) -> dict[str, float]:
        """The margins with their 95% intervals, and the leads, by TensorBoard tag."""
        config, group = self._config, trainer.group
        agent = trained_agent(config, trainer.published.frozen())
        totals = group.totals(dict(trainer.method.evaluate()))
        figures = {tag: total / group.size for tag, total in totals.items()}
        if (opening := trainer.episode.opening) is not None:
            self._deal = self._deal or FifthDeal(opening)
            spec, keys = (
                trainer.published.spec,
                {s.split("=")[0] for s in config.evaluation.settings},
            )
            # A policy on the features alone cannot tell the plain suits apart.
            sees_suits = bool(spec.reader or spec.model or keys - {"sample", "temperature"})
            return figures | _exact_figures(self._deal, agent, sees_suits)
        oldest = trained_agent(config, trainer.league.past[0].frozen())
        for name, opponent in (self._opponents | {PAST: oldest}).items():
            result = self._duel(agent, opponent, name, group)
            figures[f"margin/{name}"] = result.margin.mean
            figures[f"margin_low/{name}"] = result.margin.low
            figures[f"margin_high/{name}"] = result.margin.high
            for category, (own, other) in result.points.items():
                figures[f"lead_over_{name}/{category}"] = own - other
        return figures

    def _duel(self, agent: Agent, opponent: Agent, name: str, group: ProcessGroup) -> DuelResult:
        """All the workers' games together. Their shuffles are the same at each evaluation."""
        config = self._config
        shuffles = group.share(config.evaluation.rounds // 2)
        seed = held_out_seed(config, 0, group.rank)
        schedule = Schedule(config.rules.build(), shuffles, False, seed)
        score = score_of(([agent], [opponent]), schedule, ["the learner", name])
        for sums in (score.sample.products, score.points):
            sums[:] = group.add_up(torch.tensor(sums)).numpy()
        return DuelResult.from_score(score)

    def close(self) -> None:
        for agent in self._opponents.values():
            agent.close()


def _exact_figures(deal: FifthDeal, agent: Agent, every_suit: bool) -> dict[str, float]:
    """An agent's exploitability and its margin over the equilibrium, by TensorBoard tag."""
    margin = -deal.loss(strategy := deal.strategy_of(agent, every_suit=every_suit))
    figures = {f"{tag}/{EQUILIBRIUM}": margin for tag in ("margin", "margin_low", "margin_high")}
    return figures | {"exploitability": deal.exploitability(strategy)}


def final_duels(config: Config, folder: Path) -> Iterator[tuple[str, DuelResult]]:
    """A duel with each of the config's final opponents, on shuffles that the run has never seen."""
    agent = trained_agent(config, load_model(folder, trust=config.network.code or False))
    rounds, seed = config.evaluation.final_rounds, held_out_seed(config, 1)
    for name in config.evaluation.final_opponents:
        with closing(load_agent(name)) as opponent, tuned_for_one_core():
            result = duel(agent, opponent, rules=config.rules.build(), rounds=rounds, seed=seed)
        yield name, result
