"""About how much memory a config needs, so that what can't fit is refused before it starts.

The constants come from the peak resident memory of real runs.
"""

from collections.abc import Iterable
from itertools import pairwise

from shkobba_agents.features import FEATURES_VERSION, feature_set
from shkobba_env.encoding.observations import OBSERVATION_SIZE
from shkobba_env.machine import check_memory
from shkobba_train.config.schema import Config
from shkobba_train.methods.registry import method_of
from shkobba_train.updates.starting import spec_for

_FEATURES = feature_set(FEATURES_VERSION).size
_ROWS_A_TURN = 2.7  # A row is one legal move.

# Bytes, beyond what a process holds once it has imported torch.
_WORKER = 150e6
_FOLLOWER = 200e6  # A follower imports torch too.
_MODEL_TURN = 15e3  # in a batch of a model on observations, whose layers only its code knows

_SAVING = 4
"""A checkpoint is in the leader's memory this many more times: read, copied and serialised."""


def check_fits(config: Config, workers: int, here: int, parameters: int | None = None) -> None:
    """Refuse a run of `workers` in all, if the `here` of them on this machine would not fit.

    Without `parameters`, the network's are counted from the config, so that it need not be built.
    """
    leader = _parts(config, workers, parameters, _SAVING)
    follower = _parts(config, workers, parameters, 0) | {"workers": _WORKER + _FOLLOWER}
    every = {key: leader[key] + (here - 1) * follower[key] for key in leader}
    for parts, processes in ((leader, 1), (every, here)):
        largest = max(parts, key=parts.__getitem__)
        advice = f'The largest part is for "{largest}".' if largest != "workers" or here > 1 else ""
        check_memory("this run", sum(parts.values()) / processes, processes, advice)


def _parts(config: Config, workers: int, parameters: int | None, saving: int) -> dict[str, float]:
    """One worker's bytes, by the setting that decides them."""
    network, league = spec_for(config), config.league
    hidden, reader = network.hidden, network.reader
    sizes = {
        "network.hidden": _products((_FEATURES, *hidden)),
        "network.reader": _products((OBSERVATION_SIZE, *reader)),
    }
    parameters = parameters or sum(sizes.values())
    size_key = "network" if network.code else max(sizes, key=sizes.__getitem__)
    past = min(league.past_kept, 1 + config.steps // league.past_every)
    # The backward pass keeps every layer's output, and two gradients as wide as the widest.
    row = 4 * (_FEATURES + sum(hidden) + 2 * max(hidden, default=0))
    turn = (_MODEL_TURN if network.model else _ROWS_A_TURN * row) + 4 * sum(reader)
    # A checkpoint holds the weights, their average and Adam's two moments. Training also has the
    # gradient, twice, and the weights as they were first read. SOAP adds at most 4 MB a matrix.
    return method_of(config)[0].memory(config, workers, turn, saving) | {
        "workers": _WORKER,
        size_key: 4 * parameters * (7 + 4 * saving),
        "league.past_kept": 4 * parameters * past * (1 + saving),
    }


def _products(widths: Iterable[int]) -> int:
    return sum(before * after for before, after in pairwise(widths))
