"""The networks of a level, a run folder or a weights file, by the number of players."""

from pathlib import Path
from typing import TYPE_CHECKING

from shkobba_agents.models.model import Model
from shkobba_agents.models.weights import load_model, load_network
from shkobba_agents.paths import RELEASED_WEIGHTS, level_files

if TYPE_CHECKING:
    from shkobba_agents.models.trainable import Trainable


def load_networks(path: Path, trust: bool | str = False) -> dict[int, "Trainable"]:
    """The torch modules for two and for four players. Only the levels have one for each."""
    if path in RELEASED_WEIGHTS.values():
        return {players: load_network(file) for players, file in level_files(path).items()}
    return dict.fromkeys((2, 4), load_network(path, trust=trust))


def load_models(path: Path, trust: bool | str = False) -> dict[int, Model]:
    """The same for play, without torch where that can be done."""
    if path in RELEASED_WEIGHTS.values():
        return {players: load_model(file) for players, file in level_files(path).items()}
    return dict.fromkeys((2, 4), load_model(path, trust=trust))
