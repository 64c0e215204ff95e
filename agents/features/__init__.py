"""What the per-move network is told about a move, in one folder for each version.

Weights are tied to the exact numbers that they were trained on. So a released version never
changes, a weights file names its version, and that version's code is what runs.
"""

from functools import cache
from pkgutil import resolve_name

from shkobba_agents.features.interface import FeatureSet

FEATURE_SETS = {
    0: "shkobba_agents.features.v0.moves:FEATURE_SET",
    1: "shkobba_agents.features.v1.moves:FEATURE_SET",
}
FEATURES_VERSION = 0
"""The version that a new network gets unless it asks for another. It is the quickest."""


@cache
def feature_set(version: int) -> FeatureSet:
    """The code of one version. Versions that are not asked for are never imported or compiled."""
    return resolve_name(FEATURE_SETS[version])
