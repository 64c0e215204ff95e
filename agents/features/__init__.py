"""What the per-move network is told about a move: named blocks of features, side by side.

Weights are tied to the exact numbers that they were trained on. So a released block never changes,
and a weights file names a version, which stands for its blocks.
"""

from functools import cache
from pkgutil import resolve_name

from shkobba_agents.features.blocks import FeatureSet

FEATURE_SETS = {0: ("position",), 1: ("lookahead", "position")}
"""The blocks of each version. A block is the `BLOCK` of the module with its name."""

FEATURES_VERSION = 1
"""The version that a new network gets. Changing it takes a new version of the training configs."""


@cache
def feature_set(version: int) -> FeatureSet:
    """The code of one version. Blocks that are not asked for are never imported or compiled."""
    names = FEATURE_SETS[version]
    return FeatureSet([resolve_name(f"{__name__}.{name}:BLOCK") for name in names])
