"""Hints for people and apps: what an agent thinks of each move, and what is true of it."""

from shkobba_agents.hints.ratings import RatedMove, rate_moves

__all__ = ["RatedMove", "rate_moves"]
