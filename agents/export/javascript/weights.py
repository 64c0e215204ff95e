"""The networks as a JavaScript module, with twelve bits for each weight."""

import json
import string
from typing import Any

import numpy as np

from shkobba_agents.export.contents import Contents
from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats

_DIGITS = np.array([*(string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/")])
_ZERO = len(_DIGITS) ** 2 // 2


def weights_of(contents: Contents) -> str:
    """The module `export:weights`: the `NETWORKS` that JavaScript can run, by players, or null."""
    networks = {n: _network(each, contents.hard.goal) for n, each in contents.built_in.items()}
    return json.dumps({"NETWORKS": networks or None}, separators=(",", ":"))


def _network(network: FrozenNetwork, goal: Goal | None) -> dict[str, Any]:
    spec, tensors = network.spec, network.tensors

    def layers(part: str, hidden: tuple[int, ...]) -> list[dict[str, Any]]:
        names = (f"{part}.{2 * layer}" for layer in range(len(hidden) + 1))
        return [_layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]

    return {
        "blocks": FEATURE_SETS[spec.features],
        "sees_match": PolicyAgent(network, goal=goal).sees_match,
        "outcomes": [_rounded(row) for row in network.outcomes],
        "body": layers("body", spec.hidden),
        "reader": layers("reader", spec.reader) if spec.reader else None,
    }


def _layer(weights: Floats, biases: Floats) -> dict[str, Any]:
    """The weights' high digits stand apart from their low ones, since only those compress."""
    scales = _rounded(np.maximum(np.abs(weights).max(axis=1), 1e-9) / (_ZERO - 1))
    high, low = np.divmod(np.rint(weights.T / scales).astype(int).ravel() + _ZERO, len(_DIGITS))
    return {
        "scales": scales,
        "biases": _rounded(biases),
        "high": "".join(_DIGITS[high]),
        "low": "".join(_DIGITS[low]),
    }


def _rounded(numbers: Floats) -> list[float]:
    return [float(f"{number:.6g}") for number in numbers]
