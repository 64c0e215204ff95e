"""A reward of your own:

shkobba train quickstart play.reward=examples/own_reward.py:showman
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def showman(results: NDArray[Any]) -> NDArray[np.float32]:
    """The margin, plus two points for each shkobba of one's own: `(rounds, 2)`, by side."""
    points = results["points"].astype(np.float32)
    return points - points[:, ::-1] + 2 * results["shkobbas"]
