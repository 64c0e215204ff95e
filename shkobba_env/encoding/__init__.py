"""The game as numbers for a learner: actions, masks and observations."""
