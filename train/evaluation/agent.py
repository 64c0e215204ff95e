"""A run's network as the agent that is measured."""

from pathlib import Path

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.levels import network_agent
from shkobba_agents.models.model import Model
from shkobba_agents.specs import AgentSpec
from shkobba_train.config.schema import Config


def trained_agent(config: Config, model: Model) -> Agent:
    """A model as its run has it play: by `evaluation.settings`, and its solver if it has one."""
    return network_agent({2: model, 4: model}, "evaluation.settings", _settings(config), None)


def spec_of(config: Config, weights: Path) -> str:
    """The agent spec that plays a run's folder, or one of its files, in that same way."""
    trust = {"trust": "true"} if config.network.needs_trust else {}
    return str(AgentSpec.of_path(weights, **_settings(config), **trust))


def _settings(config: Config) -> dict[str, str]:
    given = dict(each.split("=") for each in config.evaluation.settings)
    return {"solver": "true"} | given if config.play.solver and "level" not in given else given


def held_out_seed(config: Config, *purpose: int) -> int:
    """A seed for shuffles that training never plays, different for each purpose."""
    return int(np.random.SeedSequence(config.seed, spawn_key=purpose).generate_state(1)[0])
