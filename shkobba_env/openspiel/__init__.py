"""Shkobba for OpenSpiel. Importing this package registers the game `python_shkobba`."""

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'OpenSpiel is not installed. In the project\'s folder, run: pip install -e ".[openspiel]"',
        name=error.name,
    ) from error

from shkobba_env.openspiel.game import GAME_TYPE, ShkobbaGame, state_from_view

__all__ = ["state_from_view"]

pyspiel.register_game(GAME_TYPE, ShkobbaGame)
