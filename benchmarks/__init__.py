"""Measurements behind the figures in docs/. They are run by `make bench`, and not installed."""
