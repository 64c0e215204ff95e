"""The names of the files that hold agents, which can be known without loading any."""

from pathlib import Path

WEIGHTS_FILE = "weights.safetensors"
"""In a run folder."""

MODEL_FILE = "policy.onnx"
"""In an export's folder."""

_TRAINED = Path(__file__).with_name("trained")
RELEASED_WEIGHTS = {1: _TRAINED, 2: _TRAINED / "2", 3: _TRAINED / "3", 4: _TRAINED / "4"}
"""The folder of the levels' weights, by release."""


def level_files(folder: Path) -> dict[int, Path]:
    """The weights in one of those folders, by the number of players."""
    for_two = RELEASED_WEIGHTS[3] if folder == RELEASED_WEIGHTS[4] else folder  # It kept that one.
    return {2: for_two / "hard-2.safetensors", 4: folder / "hard-4.safetensors"}


SHIPPED = RELEASED_WEIGHTS[max(RELEASED_WEIGHTS)]
SHIPPED_FILES = level_files(SHIPPED)
