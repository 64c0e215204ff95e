"""Models that take the environments' observations: ours, a researcher's, or one from elsewhere."""
