"""About how much memory a config needs, so that what can't fit is refused before it starts."""

from itertools import pairwise

from shkobba_env.engine.records import ROUND_MOVES
from shkobba_env.machine import check_memory
from shkobba_train.config.schema import Config

_WORKER_BYTES = 150e6
_FEATURES, _OBSERVATION = 170, 600
_TURNS_A_ROUND, _MOVES_A_TURN = 28, 2.7


def check_fits(config: Config, workers: int, here: int, parameters: int | None = None) -> None:
    """Refuse a run of `workers` in all, if the `here` of them on this machine would not fit."""
    network, search = config.network, config.search
    hidden, reader = network.hidden or (128, 128), network.reader or ()
    if parameters is None:
        layers = (*pairwise((_FEATURES, *hidden)), *pairwise((_OBSERVATION, *reader)))
        parameters = sum(before * after for before, after in layers)
    rounds = -(-config.play.rounds // workers)
    past = min(config.league.past_kept, 1 + config.steps // config.league.past_every)
    turns = min(search.buffer, config.steps + config.play.rounds * ROUND_MOVES)
    is_search = config.method == "search"
    batch = (
        search.batch / workers if is_search else rounds * _TURNS_A_ROUND / config.ppo.minibatches
    )
    parts = {
        "workers": _WORKER_BYTES,
        "network.hidden": 4 * parameters * 16,
        "league.past_kept": 4 * parameters * past * 4,
        "play.rounds": rounds * 20e3,
        "search.batch": batch * _MOVES_A_TURN * 4 * (2 * _FEATURES + sum(hidden) + 2 * max(hidden)),
        "search.buffer": is_search * turns * 4e3,
    }
    largest = max(parts, key=lambda key: parts[key])
    check_memory("this run", sum(parts.values()), here, f'Most of that is for "{largest}".')
