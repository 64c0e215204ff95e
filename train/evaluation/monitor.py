"""The short duels that show whether a run is improving. Its workers share them."""

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.models.model import Model
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.specs import load_agent
from shkobba_agents.wrappers.split import with_solver
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_eval.duels import duel
from shkobba_train.config.schema import Config
from shkobba_train.league import PAST
from shkobba_train.trainer import Trainer

_TRAINING_MOVES_A_TEST_MOVE = 12
"""The default pace of evaluations. It keeps them under a tenth of a run against quick opponents."""


def trained_agent(config: Config, model: Model) -> Agent:
    """A model as its run has it play: with the solver in the last deal, if it was trained so."""
    agent = PolicyAgent(model)
    return with_solver(agent, config.play.solver, agent.odds)


def held_out_seed(config: Config, *purpose: int) -> int:
    """A seed for shuffles that training never plays, different for each purpose."""
    return int(np.random.SeedSequence(config.seed, spawn_key=purpose).generate_state(1)[0])


def margin_tags(config: Config) -> list[str]:
    """The tags of the margins. The last of them decides which checkpoint is the best."""
    return [f"margin/{name}" for name in (PAST, *config.evaluation.opponents)]


class Monitor:
    """One worker's part in the evaluations between updates."""

    def __init__(self, config: Config) -> None:
        self._config = config
        settings = config.evaluation
        self._opponents = {name: load_agent(name) for name in settings.opponents}
        moves = ROUND_MOVES * settings.rounds * len(margin_tags(config))
        self._every = settings.every or _TRAINING_MOVES_A_TEST_MOVE * moves

    def is_due(self, steps_before: int, steps: int) -> bool:
        return steps // self._every > steps_before // self._every or steps >= self._config.steps

    def evaluate(self, trainer: Trainer) -> dict[str, float]:
        """The margins and the leads, by TensorBoard tag. The shuffles are the same each time."""
        config, group = self._config, trainer.group
        agent = trained_agent(config, trainer.learner.average.frozen())
        oldest = trained_agent(config, trainer.league.past[0].frozen())
        opponents = self._opponents | {PAST: oldest}
        rounds = 2 * group.share(config.evaluation.rounds // 2)
        seed = held_out_seed(config, 0, group.rank)
        figures = dict(trainer.method.evaluate())
        for name, opponent in opponents.items():
            result = duel(agent, opponent, rules=config.rules.build(), rounds=rounds, seed=seed)
            figures[f"margin/{name}"] = result.margin.mean
            for category, (own, other) in result.points.items():
                figures[f"lead_over_{name}/{category}"] = own - other
        return {tag: total / group.size for tag, total in group.totals(figures).items()}

    def close(self) -> None:
        for agent in self._opponents.values():
            agent.close()
