"""A reward of your own:

shkobba train quickstart play.reward=examples/own_reward.py:misere
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def misere(results: NDArray[Any]) -> NDArray[np.float32]:
    """The game turned over, in which a side wants to score less: `(rounds, 2)`, by side."""
    points = results["points"].astype(np.float32)
    return points[:, ::-1] - points
