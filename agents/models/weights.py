"""Weights files: safetensors whose metadata says how to rebuild the network. They hold no code."""

import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from shkobba_agents.features.v0.moves import FEATURES_VERSION
from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_env.encoding.observations import ENCODING_VERSION
from shkobba_env.errors import ShkobbaError, attempt

WEIGHTS_FILE = "weights.safetensors"
"""Its name in a run folder."""

VERSIONS = {"format": 1, "encoding": ENCODING_VERSION, "features": FEATURES_VERSION}

NETWORK = "network."
"""The prefix of the network's tensors."""

_METADATA_KEY = "shkobba"


class NewerFormatError(ShkobbaError):
    """A stored file that a later version of Shkobba wrote."""


def weights_to_bytes(
    network: Network,
    notes: Mapping[str, Any] | None = None,
    extra: Mapping[str, Tensor] | None = None,
) -> bytes:
    """A weights file. A checkpoint is one too, with more notes and extra tensors."""
    tensors = {NETWORK + name: tensor for name, tensor in network.state_dict().items()}
    header = {"versions": VERSIONS, "network": network.spec.model_dump(), **(notes or {})}
    return save(
        {name: tensor.cpu().contiguous() for name, tensor in (tensors | dict(extra or {})).items()},
        {_METADATA_KEY: json.dumps(header)},
    )


def read_weights(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The header and all the tensors of a weights file or a checkpoint."""
    try:
        with attempt(f"read {path}"), safe_open(path, framework="pt") as file:
            header = _checked_header(path, (file.metadata() or {}).get(_METADATA_KEY))
            return header, {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise ShkobbaError(f"{path} is cut short or is not a safetensors file ({error}).") from None


def _checked_header(path: Path, text: str | None) -> dict[str, Any]:
    try:
        header = json.loads(text or "")
        newer = [name for name, known in VERSIONS.items() if header["versions"][name] > known]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ShkobbaError(f"{path} is a safetensors file, but not one of Shkobba's.") from None
    if newer:
        raise NewerFormatError(
            f"{path} has {newer[0]} version {header['versions'][newer[0]]}, and this Shkobba "
            f"reads up to {VERSIONS[newer[0]]}. Upgrade Shkobba."
        )
    return header


def load_network(path: Path, *, trust: bool | str = False) -> Network:
    """The network of a weights file, a checkpoint or a run folder.

    Weights that name a researcher's own module load only if `trust` is true or is that name.
    """
    if path.is_dir():
        if not (path / WEIGHTS_FILE).exists():
            raise ShkobbaError(f"{path} has no {WEIGHTS_FILE}: it is not a trained run's folder.")
        path /= WEIGHTS_FILE
    header, tensors = read_weights(path)
    state = with_prefix(tensors, NETWORK)
    try:
        spec = NetworkSpec.model_validate(header.get("network"))
    except ValidationError:
        raise ShkobbaError(f"{path} does not describe its network properly.") from None
    if spec.body and trust not in (True, spec.body):
        raise ShkobbaError(
            f'{path} needs the code at "{spec.body}", and loading it would run that code. '
            "If you trust it, add :trust=true to the agent, or name it as network.body in a config."
        )

    misfit = ShkobbaError(f"the tensors in {path} don't fit the network that it describes.")
    stored = sum(tensor.numel() for tensor in state.values())
    widths = [spec.reader] if spec.body else [spec.reader, spec.hidden]
    if sum(a * b for layers in widths for a, b in pairwise(layers)) > stored:
        raise misfit  # Before a huge network is built for a small file.
    network = Network(spec)
    try:
        network.load_state_dict(state)
    except RuntimeError:
        raise misfit from None
    if not all(tensor.isfinite().all() for tensor in state.values()):
        raise ShkobbaError(f"{path} holds weights that are not finite numbers.")
    return network.eval()


def with_prefix(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """The tensors whose names begin so, by the rest of their names."""
    return {
        name.removeprefix(prefix): tensor
        for name, tensor in tensors.items()
        if name.startswith(prefix)
    }
