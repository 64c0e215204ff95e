"""Showing results and progress, in a terminal, a notebook or a log."""
