"""Agents that are made from other agents."""
