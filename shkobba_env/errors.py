"""The errors that a user's input can cause."""


class ShkobbaError(ValueError):
    """A mistake in what the user gave. The message names the cause, and nothing has changed."""


class IllegalMoveError(ShkobbaError):
    """A move or an action that the rules don't allow now."""
