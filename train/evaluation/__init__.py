"""The duels that measure a run, while it trains and at its end."""
