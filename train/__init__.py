"""Improving agents by self-play."""
