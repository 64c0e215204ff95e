"""About how much memory a config needs, so that what can't fit is refused before it starts.

The constants come from the peak resident memory of real runs. docs/runs.md compares the two.
"""

from collections.abc import Iterable
from itertools import pairwise

from shkobba_agents.features import FEATURES_VERSION, feature_set
from shkobba_env.encoding.observations import OBSERVATION_SIZE
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_env.inputs import path_of
from shkobba_env.machine import check_memory
from shkobba_train.config.schema import Config

_FEATURES = feature_set(FEATURES_VERSION).size
_USUAL_HIDDEN = (128, 128)  # Where the config leaves them to a default or to `init`.
_TURNS_A_ROUND, _ROWS_A_TURN = 28, 2.7  # A row is one legal move.

# Bytes, beyond what a process holds once it has imported torch.
_WORKER = 150e6
_ROUND = 90e3
_BUFFERED_TURN, _RECORDED_TURN = 1e3, 500
_MODEL_TURN = 15e3  # in a batch of a model on observations, whose layers only its code knows

_SAVING = 4
"""A checkpoint is in the leader's memory this many more times: read, copied and serialised."""


def check_fits(config: Config, workers: int, here: int, parameters: int | None = None) -> None:
    """Refuse a run of `workers` in all, if the `here` of them on this machine would not fit.

    Without `parameters`, the network's are counted from the config, so that it need not be built.
    """
    leader = _parts(config, workers, parameters, _SAVING)
    follower = _parts(config, workers, parameters, 0)
    every = {key: leader[key] + (here - 1) * follower[key] for key in leader}
    for parts, processes in ((leader, 1), (every, here)):
        largest = max(parts, key=parts.__getitem__)
        advice = f'The largest part is for "{largest}".' if largest != "workers" or here > 1 else ""
        check_memory("this run", sum(parts.values()) / processes, processes, advice)


def _parts(config: Config, workers: int, parameters: int | None, saving: int) -> dict[str, float]:
    """One worker's bytes, by the setting that decides them."""
    network, league = config.network, config.league
    hidden, reader = network.hidden or _USUAL_HIDDEN, network.reader or ()
    sizes = {
        "network.hidden": _products((_FEATURES, *hidden)),
        "network.reader": _products((OBSERVATION_SIZE, *reader)),
    }
    parameters = parameters or sum(sizes.values())
    size_key = "network" if network.code else max(sizes, key=sizes.__getitem__)
    past = min(league.past_kept, 1 + config.steps // league.past_every)
    rounds = config.play.rounds / workers
    if config.method == "imitation":
        batch_key, batch = "imitation.batch", config.imitation.batch / workers
        data = {"imitation.buffer": _recorded_turns(config) * _RECORDED_TURN / workers}
    elif config.method == "search":
        batch_key, batch = "search.batch", config.search.batch / workers
        moves = config.steps + config.play.rounds * ROUND_MOVES
        turns = min(config.search.buffer, moves * _TURNS_A_ROUND / ROUND_MOVES)
        buffer = turns * _BUFFERED_TURN * max(2, saving)
        data = {"play.rounds": rounds * _ROUND, "search.buffer": buffer}
    else:
        batch_key, batch = "play.rounds", rounds * _TURNS_A_ROUND / config.ppo.minibatches
        data = {"play.rounds": rounds * _ROUND}
    # The backward pass keeps every layer's output, and two gradients as wide as the widest.
    row = 4 * (_FEATURES + sum(hidden) + 2 * max(hidden))
    turn = (_MODEL_TURN if network.model else _ROWS_A_TURN * row) + 4 * sum(reader)
    data[batch_key] = data.get(batch_key, 0) + batch * turn
    # A checkpoint holds the weights, their average and Adam's two moments. Training also has the
    # gradient, twice, and the weights as they were first read.
    return data | {
        "workers": _WORKER,
        size_key: 4 * parameters * (7 + 4 * saving),
        "league.past_kept": 4 * parameters * past * (1 + saving),
    }


def _products(widths: Iterable[int]) -> int:
    return sum(before * after for before, after in pairwise(widths))


def _recorded_turns(config: Config) -> float:
    """The most that the buffer will hold. A move takes at least five bytes of a game record."""
    paths = [path for path in map(path_of, config.imitation.records) if path.is_file()]
    return min(config.imitation.buffer, sum(path.stat().st_size for path in paths) / 5)
