"""What the per-move network is told about a move, in one folder for each version."""
