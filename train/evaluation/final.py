"""How a finished run's agent fares, on shuffles that the run has never seen."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from shkobba_agents.models.weights import load_model
from shkobba_agents.specs import load_agent
from shkobba_eval.duels import DuelResult, duel
from shkobba_train.config.schema import Config
from shkobba_train.distributed.workers import tuned_for_one_core
from shkobba_train.evaluation.agent import held_out_seed, trained_agent


def final_duels(config: Config, folder: Path) -> Iterator[tuple[str, DuelResult]]:
    """A duel with each of the config's final opponents."""
    agent = trained_agent(config, load_model(folder, trust=config.network.code or False))
    rounds, seed = config.evaluation.final_rounds, held_out_seed(config, 1)
    for name in config.evaluation.final_opponents:
        with closing(load_agent(name)) as opponent, tuned_for_one_core():
            result = duel(agent, opponent, rules=config.rules.build(), rounds=rounds, seed=seed)
        yield name, result
