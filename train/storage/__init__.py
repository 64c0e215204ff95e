"""A run's folder: its checkpoints, its log, and who may write there."""
