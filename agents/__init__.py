"""Choosing a move: heuristics, search and networks."""

from shkobba_agents.agent import Agent
from shkobba_agents.specs import load_agent

__all__ = ["Agent", "load_agent"]
