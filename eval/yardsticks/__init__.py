"""How far a player is from perfect: a best response by search, error rates, and luck."""
