"""Experiments across seeds: sweeps of runs, and their comparison."""
