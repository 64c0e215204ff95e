"""What a run starts from: new weights or earlier ones, on the device asked for."""

from collections.abc import Callable

import torch

from shkobba_agents.features import feature_set
from shkobba_agents.loading.levels import weights_named
from shkobba_agents.loading.stored import load_networks
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.on_observations.module_network import ModuleNetwork
from shkobba_agents.models.trainable import Trainable, seeded
from shkobba_agents.models.weights import build_network
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config

_DEFAULT_HIDDEN = (128, 128)


def first_network(config: Config) -> Trainable:
    """A new network, or one with the weights that `init` names. A researcher's own is tried out."""
    earlier = None
    if config.init:
        trust = config.network.code or False
        earlier = load_networks(weights_named(config.init), trust)[config.rules.players]
    network = build_network(spec_for(config, earlier.spec if earlier else None), config.seed)
    if isinstance(network, ModuleNetwork):
        with seeded(config.seed):
            network.check()
    if earlier:
        _copy_weights(earlier, network)
    return network


def spec_for(config: Config, had: NetworkSpec | None = None) -> NetworkSpec:
    """The network that the config describes. What it leaves out is as in the earlier one."""
    wanted = config.network
    base = had or NetworkSpec(hidden=() if wanted.model else _DEFAULT_HIDDEN, model=wanted.model)
    spec = NetworkSpec(
        hidden=wanted.hidden or base.hidden,
        reader=base.reader if wanted.reader is None else wanted.reader,
        players=config.rules.players,
        goal=config.play.goal,
        body=wanted.body,
        features=base.features if wanted.features is None else wanted.features,
        model=wanted.model or base.model,
        options=base.options | wanted.options,
    )
    keys = ("hidden", "reader", "body", "model")
    if had and any(getattr(had, key) != getattr(spec, key) for key in keys):
        described = (
            f"model: {had.model}, and so no hidden, reader or body"
            if had.model
            else f"hidden: {list(had.hidden)}, reader: {list(had.reader)} and "
            f"body: {had.body or 'null'}"
        )
        raise ShkobbaError(
            f'"init" has a network with {described}. Make "network" the same, or leave it out.'
        )
    return spec


def _copy_weights(earlier: Trainable, network: Trainable) -> None:
    state = earlier.state_dict()
    if isinstance(network, Network) and _columns(earlier.spec) != _columns(network.spec):
        if network.spec.body:
            raise ShkobbaError(
                '"init" with a body of your own must be for the same players and features.'
            )
        # Inputs that the starting network lacks get zero weights.
        weights = dict(zip(_columns(earlier.spec), state["body.0.weight"].T, strict=True))
        none = torch.zeros(network.spec.hidden[0])
        state["body.0.weight"] = torch.stack(
            [weights.get(column, none) for column in _columns(network.spec)], dim=1
        )
    try:
        network.load_state_dict(state)
    except RuntimeError:
        raise ShkobbaError(
            f'the weights of "init" do not fit a model with these "network.options". '
            f"They were trained with {earlier.spec.options or 'none'}."
        ) from None


def _columns(spec: NetworkSpec) -> list[tuple[str, int]]:
    return feature_set(spec.features).columns(spec.players)


def precision_of(config: Config, device: torch.device) -> str:
    """`auto` is bfloat16 for the built-in layers, on a CPU that multiplies it in hardware."""
    if config.precision != "auto":
        return config.precision
    is_quick = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return "bfloat16" if is_quick and not config.network.code else "float32"


def device_for(name: str, local_rank: int) -> torch.device:
    """The device that a config names. The workers of one host share its GPUs in turn."""
    available: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
    }
    if name == "auto":
        name = next((kind for kind, is_present in available.items() if is_present()), "cpu")
    if name != "cpu" and not available[name]():
        raise ShkobbaError(f'"device" is {name}, but torch finds none here. Use cpu or auto.')
    if name == "cuda":
        return torch.device(name, local_rank % torch.cuda.device_count())
    return torch.device(name)
