"""Making the agent that a spec names: a baseline, a level, a run, an export or a user's bot."""
