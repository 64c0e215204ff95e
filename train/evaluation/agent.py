"""A run's network as the agent that is measured."""

from pathlib import Path

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.models.model import Model
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.specs import AgentSpec
from shkobba_agents.wrappers.split import with_solver
from shkobba_train.config.schema import Config


def trained_agent(config: Config, model: Model) -> Agent:
    """A model as its run has it play: with the solver in the last deal, if it was trained so."""
    agent = PolicyAgent(model)
    return with_solver(agent, config.play.solver, agent.odds)


def spec_of(config: Config, weights: Path) -> str:
    """The agent spec that plays a run's folder, or one of its files, in that same way."""
    wanted = {"solver": config.play.solver, "trust": config.network.needs_trust}
    return str(AgentSpec.of_path(weights, **{key: "true" for key in wanted if wanted[key]}))


def held_out_seed(config: Config, *purpose: int) -> int:
    """A seed for shuffles that training never plays, different for each purpose."""
    return int(np.random.SeedSequence(config.seed, spawn_key=purpose).generate_state(1)[0])
