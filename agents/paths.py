"""The names of the files that hold agents, which can be known without loading any."""

from pathlib import Path

WEIGHTS_FILE = "weights.safetensors"
"""In a run folder."""

MODEL_FILE = "policy.onnx"
"""In an export's folder."""

SHIPPED = Path(__file__).with_name("trained")
SHIPPED_FILES = {players: SHIPPED / f"hard-{players}.safetensors" for players in (2, 4)}
"""The levels' weights, by the number of players."""
