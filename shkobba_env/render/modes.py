"""The environments' render modes."""

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import logger
from numpy.typing import NDArray

from shkobba_env.inputs import one_of
from shkobba_env.render.text import in_encoding, table_text, wants_colour

RENDER_METADATA: dict[str, Any] = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 1}

Frame: TypeAlias = str | NDArray[np.uint8] | None


def read_render_mode(mode: Any) -> str | None:
    return None if mode is None else one_of(mode, "render_mode", RENDER_METADATA["render_modes"])


def render(view: Mapping[str, Any], mode: str | None, bottom: int) -> Frame:
    """A seat's view as text, as a picture with the seat `bottom` nearest, or on the terminal."""
    if mode == "ansi":
        return table_text(view)
    if mode == "rgb_array":
        from shkobba_env.render.picture import table_picture  # Pillow is slow to import.

        return np.array(table_picture(view, bottom))
    if mode == "human":
        text = table_text(view, colour=wants_colour())
        print(in_encoding(text, sys.stdout.encoding or "utf-8"), end="\n\n")
    else:
        logger.warn("render() needs a render_mode, and the environment was made without one.")
    return None
