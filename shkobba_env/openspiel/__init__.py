"""Shkobba for OpenSpiel. Importing this package registers the games.

`python_shkobba` is a round, and `python_shkobba_endgame` the fifth deal from one position.
"""

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'OpenSpiel is not installed. In the project\'s folder, run: pip install -e ".[openspiel]"',
        name=error.name,
    ) from error

from shkobba_env.openspiel.endgame import ENDGAME_TYPE, EndgameGame
from shkobba_env.openspiel.game import GAME_TYPE, ShkobbaGame, state_from_view
from shkobba_env.openspiel.policies import as_policy

__all__ = ["as_policy", "state_from_view"]

pyspiel.register_game(GAME_TYPE, ShkobbaGame)
pyspiel.register_game(ENDGAME_TYPE, EndgameGame)
