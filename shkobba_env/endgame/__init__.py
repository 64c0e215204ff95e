"""The endgame: the positions that it is played from, and the exact last deal that pays it."""
