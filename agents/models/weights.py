"""Weights files: safetensors whose metadata says how to rebuild the network. They hold no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from shkobba_agents.features import FEATURE_SETS, FEATURES_VERSION
from shkobba_agents.models.description import OWN_MODELS, NetworkSpec
from shkobba_agents.models.frozen import FrozenNetwork, tensor_shapes
from shkobba_agents.models.migrations import described_network
from shkobba_agents.models.model import Model
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_env.encoding.observations import ENCODING_VERSION
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.files import newest

if TYPE_CHECKING:  # Only the functions that need torch import it, so that play can do without.
    from torch import Tensor

    from shkobba_agents.models.trainable import Trainable

Item = TypeVar("Item")

VERSIONS = {"format": 1, "encoding": ENCODING_VERSION, "features": FEATURES_VERSION}

NETWORK = "network."
"""The prefix of the network's tensors."""

_METADATA_KEY = "shkobba"


class NewerFormatError(ShkobbaError):
    """A stored file that a later version of Shkobba wrote."""


def weights_to_bytes(
    network: "Trainable",
    notes: Mapping[str, Any] | None = None,
    extra: Mapping[str, "Tensor"] | None = None,
) -> bytes:
    """A weights file. A checkpoint is one too, with more notes and extra tensors."""
    from safetensors.torch import save

    spec = network.spec
    tensors = {NETWORK + name: tensor for name, tensor in network.state_dict().items()}
    tensors |= extra or {}
    unused = set() if spec.model else {"model", "options"}
    header = {
        "versions": VERSIONS | {"features": spec.features},
        "network": spec.model_dump(exclude={"features", *unused}),
        **(notes or {}),
    }
    # Copies, because safetensors refuses tensors that share memory, as a shared layer's do.
    copies = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
    return save(copies, {_METADATA_KEY: json.dumps(header)})


def read_header(path: Path) -> dict[str, Any]:
    """What a weights file or a checkpoint says of itself. A file that is cut short raises."""
    with _opened(path, "numpy") as (header, _):
        return header


def weights_file(path: Path) -> Path:
    """The weights file of a run folder, or else the path itself."""
    if path.is_dir() and not (path / WEIGHTS_FILE).exists():
        raise ShkobbaError(f"{path} has no {WEIGHTS_FILE}: it is not a trained run's folder.")
    return newest(path / WEIGHTS_FILE if path.is_dir() else path)


def load_model(path: Path, *, trust: bool | str = False) -> Model:
    """The model of a weights file, a checkpoint or a run folder, for play.

    The built-in network loads without torch. `trust` is as for `load_network`.
    """
    path = weights_file(path)
    with _opened(path, "numpy") as (header, file):
        spec = _checked_spec(path, header, file, trust)
        if not spec.code:
            tensors = {name: file.get_tensor(NETWORK + name) for name in tensor_shapes(spec)}
            _check_finite(path, all(np.isfinite(each).all() for each in tensors.values()))
            return FrozenNetwork(spec, tensors)
    return load_network(path, trust=trust)


def load_network(path: Path, *, trust: bool | str = False) -> "Trainable":
    """The torch module of a weights file, a checkpoint or a run folder, to train or to export.

    Weights that name a researcher's own code load only if `trust` is true or is that name.
    """
    path = weights_file(path)
    with _opened(path, "pt") as (header, file):
        spec = _checked_spec(path, header, file, trust)
        state = {name: file.get_tensor(NETWORK + name) for name in _network_tensors(file)}
        network = build_network(spec)
        try:
            network.load_state_dict(state)
        except RuntimeError:
            raise _misfit(path) from None
        _check_finite(path, all(each.isfinite().all() for each in network.parameters()))
        _check_finite(path, bool(network.outcomes.isfinite().all()))
    return network


def build_network(spec: NetworkSpec, seed: int = 0) -> "Trainable":
    """A network with new weights. It runs the code that the spec names, if there is any."""
    from shkobba_agents.models.network import Network
    from shkobba_agents.models.on_observations.module_network import ModuleNetwork

    return ModuleNetwork(spec, seed) if spec.model else Network(spec, seed)


def with_prefix(tensors: Mapping[str, Item], prefix: str) -> dict[str, Item]:
    """The tensors whose names begin so, by the rest of their names."""
    return {
        name.removeprefix(prefix): tensor
        for name, tensor in tensors.items()
        if name.startswith(prefix)
    }


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with attempt(f"read {path}"):
            opened = safe_open(path, framework=framework)
        with opened as file:
            yield _checked_header(path, (file.metadata() or {}).get(_METADATA_KEY)), file
    except SafetensorError as error:
        raise ShkobbaError(f"{path} is cut short or is not a safetensors file ({error}).") from None


def _checked_header(path: Path, text: str | None) -> dict[str, Any]:
    latest = VERSIONS | {"features": max(FEATURE_SETS)}
    try:
        header = json.loads(text or "")
        newer = [name for name, known in latest.items() if header["versions"][name] > known]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ShkobbaError(f"{path} is a safetensors file, but not one of Shkobba's.") from None
    if newer:
        raise NewerFormatError(
            f"{path} has {newer[0]} version {header['versions'][newer[0]]}, and this Shkobba "
            f"reads up to {latest[newer[0]]}. Upgrade Shkobba."
        )
    return header


def _network_tensors(file: Any) -> dict[str, Any]:
    """Each tensor's shape and dtype, by name, without loading it."""
    return with_prefix({name: file.get_slice(name) for name in file.keys()}, NETWORK)  # noqa: SIM118


def _checked_spec(path: Path, header: dict[str, Any], file: Any, trust: bool | str) -> NetworkSpec:
    """The stored description, if it names no untrusted code and fits the tensors."""
    try:
        spec = NetworkSpec(**described_network(header))
        wanted = tensor_shapes(spec)
    except (ValidationError, KeyError, TypeError):
        raise ShkobbaError(f"{path} does not describe its network properly.") from None
    if spec.code and trust not in (True, spec.code) and spec.code not in OWN_MODELS:
        key = "network.model" if spec.model else "network.body"
        raise ShkobbaError(
            f'{path} needs the code at "{spec.code}", and loading it would run that code. '
            f"If you trust it, add :trust=true to the agent, or name it as {key} in a config."
        )
    stored = {
        name: tuple(tensor.get_shape()) if tensor.get_dtype() == "F32" else None
        for name, tensor in _network_tensors(file).items()
    }
    if spec.code:  # Only that code knows its own tensors.
        stored, wanted = with_prefix(stored, "reader."), with_prefix(wanted, "reader.")
    if stored != wanted:
        raise _misfit(path)
    return spec


def _misfit(path: Path) -> ShkobbaError:
    return ShkobbaError(f"the tensors in {path} don't fit the network that it describes.")


def _check_finite(path: Path, finite: bool) -> None:
    if not finite:
        raise ShkobbaError(f"{path} holds weights that are not finite numbers.")
