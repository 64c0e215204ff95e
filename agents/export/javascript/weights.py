"""The networks as a JavaScript module, with twelve bits for each weight."""

import json
import string
from collections.abc import Mapping
from typing import Any

import numpy as np

from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats

_DIGITS = np.array([*(string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/")])
_ZERO = len(_DIGITS) ** 2 // 2


def has_twin(policies: Mapping[int, PolicyAgent]) -> bool:
    """Whether JavaScript can run these models. It knows only the built-in network."""
    return all(isinstance(_frozen(policy), FrozenNetwork) for policy in policies.values())


def weights_of(policies: Mapping[int, PolicyAgent]) -> str:
    """The data `export:weights`, as an expression: `NETWORKS`, by the number of players."""
    if not has_twin(policies):
        return "{ NETWORKS: null }"
    networks = dict.fromkeys(_network(policies[players]) for players in (2, 4))  # Each only once.
    return f"((two, four = two) => ({{ NETWORKS: {{ 2: two, 4: four }} }}))({', '.join(networks)})"


def _frozen(policy: PolicyAgent) -> Any:
    """A torch module as plain arrays, where it has such a twin."""
    return policy.model.frozen() if hasattr(policy.model, "frozen") else policy.model


def _network(policy: PolicyAgent) -> str:
    network: FrozenNetwork = _frozen(policy)
    spec, tensors = network.spec, network.tensors

    def layers(part: str, hidden: tuple[int, ...]) -> list[dict[str, Any]]:
        names = (f"{part}.{2 * layer}" for layer in range(len(hidden) + 1))
        return [_layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]

    entries = {
        "blocks": FEATURE_SETS[spec.features],
        "goal": "round" if policy.odds is None else "match",
        "sees_match": policy.sees_match,
        "outcomes": [_rounded(row) for row in network.outcomes],
        "body": layers("body", spec.hidden),
        "reader": layers("reader", spec.reader) if spec.reader else None,
    }
    rows = (f"  {key}: {json.dumps(row, separators=(',', ':'))},\n" for key, row in entries.items())
    return f"{{\n{''.join(rows)}}}"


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
