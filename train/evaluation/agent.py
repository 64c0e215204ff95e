"""A run's network as the agent that is measured."""

from pathlib import Path

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.loading.levels import network_agent
from shkobba_agents.loading.specs import AgentSpec
from shkobba_agents.models.model import Model
from shkobba_train.config.schema import Config


def trained_agent(config: Config, model: Model) -> Agent:
    """A model as its run has it play: by `evaluation.settings`, and its solver if it has one."""
    return network_agent({2: model, 4: model}, "evaluation.settings", _settings(config), None)


def spec_of(config: Config, weights: Path) -> str:
    """The agent spec that plays a run's folder, or one of its files, in that same way."""
    settings = _settings(config) | ({"trust": True} if config.network.needs_trust else {})
    texts = {key: "true" if value is True else str(value) for key, value in settings.items()}
    return str(AgentSpec.of_path(weights, **texts))


def _settings(config: Config) -> dict[str, str | bool]:
    given = dict(each.split("=") for each in config.evaluation.settings)
    solver = {"solver": True} if config.play.solver and "level" not in given else {}
    return {**solver, **given}


def held_out_seed(config: Config, *purpose: int) -> int:
    """A seed for shuffles that training never plays, different for each purpose."""
    return int(np.random.SeedSequence(config.seed, spawn_key=purpose).generate_state(1)[0])
