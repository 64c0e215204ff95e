"""What a run starts from: new weights or earlier ones, on the device asked for."""

from copy import deepcopy

import torch

from shkobba_agents.levels import weights_named
from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_agents.stored import load_networks
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config

DEFAULT_HIDDEN = (128, 128)


def first_network(config: Config) -> Network:
    """A new network, or one with the weights that `init` names."""
    wanted = config.network
    earlier = None
    if config.init:
        earlier = load_networks(weights_named(config.init), wanted.body or False)[
            config.rules.players
        ]
    hidden = wanted.hidden or (earlier.spec.hidden if earlier else DEFAULT_HIDDEN)
    reader = earlier.spec.reader if earlier and wanted.reader is None else wanted.reader or ()
    players, goal = config.rules.players, config.play.goal
    spec = NetworkSpec(hidden=hidden, reader=reader, players=players, goal=goal, body=wanted.body)
    network = Network(spec, config.seed)
    if wanted.body:
        _check_body(network)
    if earlier is None:
        return network

    had = earlier.spec
    if (had.hidden, had.reader, had.body) != (hidden, reader, wanted.body):
        raise ShkobbaError(
            f'"init" has a network with hidden: {list(had.hidden)}, reader: {list(had.reader)} and '
            f'body: {had.body or "null"}. Make "network" the same, or leave it out.'
        )
    state = earlier.state_dict()
    if earlier.inputs != network.inputs:
        if wanted.body:
            raise ShkobbaError('"init" with a body of your own must be for the same players.')
        # The features for four players come last. They are cut off, or start at no weight.
        first = "body.0.weight"
        state[first] = torch.nn.functional.pad(state[first], (0, network.inputs - earlier.inputs))
    network.load_state_dict(state)
    return network


def _check_body(network: Network) -> None:
    with torch.no_grad():
        shape = tuple(deepcopy(network.body)(torch.zeros(3, network.inputs)).shape)
    if shape != (3, 2):
        raise ShkobbaError(
            f'"network.body" must give a logit and a value for each row: for 3 rows, the shape '
            f"(3, 2), not {shape}."
        )


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """`auto` takes it on a CPU that multiplies it in hardware. Elsewhere it is slow or untried."""
    if precision == "auto":
        return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return precision == "bfloat16"


def device_for(name: str, local_rank: int) -> torch.device:
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available[name]:
        raise ShkobbaError(f'"device" is {name}, but torch finds none here. Use cpu or auto.')
    if name == "cuda":
        return torch.device(name, local_rank % torch.cuda.device_count())
    return torch.device(name)
