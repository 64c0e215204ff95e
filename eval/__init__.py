"""Measuring agents: duels, statistics, tournaments and reports."""
