"""These have moved to benchmarks/levels.py."""

from benchmarks.levels import match_points, passed_up, play_rounds  # noqa: F401
