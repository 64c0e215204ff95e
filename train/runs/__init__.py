"""The life of a run: its checks, its loop of updates, and its end."""
