"""The names of the files that hold agents, which can be known without loading any."""

from pathlib import Path

WEIGHTS_FILE = "weights.safetensors"
"""In a run folder."""

MODEL_FILE = "policy.onnx"
"""In an export's folder."""

_TRAINED = Path(__file__).with_name("trained")
RELEASED_WEIGHTS = {1: _TRAINED, 2: _TRAINED / "2", 3: _TRAINED / "3"}
"""The folder of the levels' weights, by release."""


def level_files(folder: Path) -> dict[int, Path]:
    """The weights in one of those folders, by the number of players."""
    return {players: folder / f"hard-{players}.safetensors" for players in (2, 4)}


SHIPPED = RELEASED_WEIGHTS[max(RELEASED_WEIGHTS)]
SHIPPED_FILES = level_files(SHIPPED)
