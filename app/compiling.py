"""Compiling every kernel ahead of its first use.

numba compiles a kernel for the types that it is called with, so the sure way to get the right code
is to call it as users will. Each part below does a little of everything in one area.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import shkobba_env
from shkobba_agents.hints import rate_moves
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.search.weighing import weigh_worlds
from shkobba_env import BatchEnv, Game, Rules
from shkobba_env.encoding.actions import move_for
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.engine.compiler.cache import KernelCache
from shkobba_env.engine.matches import open_rounds, play_in_round
from shkobba_env.errors import ShkobbaError
from shkobba_eval import Tournament, exploit, rate, read_records
from shkobba_eval.parallel import Worker, imap


def _play_a_round(*specs: str, players: int = 2) -> None:
    for spec in specs:
        game, agent = Game(Rules(players), seed=0), load_agent(spec, seed=0)
        while not game.rounds:
            game.play(agent.choose(game.view(game.turn)))
        rate_moves(agent, game.view(game.turn))
        game.play("keep")  # Only card moves have reasons.
        rate_moves(agent, game.view(game.turn))


def levels() -> None:
    _play_a_round("hard", "easy")
    _play_a_round("hard", players=4)


def searches() -> None:
    _play_a_round("expert:worlds=2", "hard:search=mcts,simulations=2")
    _play_a_round("hard:deduction=0", "expert:worlds=2", players=4)
    weigh_worlds(load_agent("hard"), BatchEnv.from_views(Game(seed=0).view(0)))


def endgames() -> None:
    exploit("greedy:solver=equilibrium", method="exact", rounds=1, workers=1, quiet=True)


def environments() -> None:
    generator = np.random.default_rng(0)
    for compact in (False, True):
        batch = BatchEnv(2, seed=0, compact=compact)
        batch.step(batch.reset().random_actions(generator))
        batch.play_out()
    BatchEnv(2, position=Game(seed=0).position()).reset()
    shkobba_env.observe(batch.views())
    shkobba_env.true_states(batch.records["state"])
    encode_histories(batch.views()["history"])
    for env in (gymnasium.make("Shkobba-v0"), gymnasium.make_vec("Shkobba-v0", 2)):
        masks = env.reset(seed=0)[1]["action_mask"]
        while not np.any((step := env.step(masks.argmax(axis=-1)))[2]):
            masks = step[4]["action_mask"]
    won = Game(Rules(target=1), seed=0)
    while won.winner is None:
        won.play(won.legal_moves()[0])
    Game.from_position(won.position())
    record = Game(seed=0).records[0]  # OpenSpiel's states are played on one of these.
    play_in_round(record, move_for(record["state"], shkobba_env.action_of("keep")))


def tournaments() -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        agents = ["random", "greedy", "counter", "pimc:worlds=1", "ismcts:simulations=2"]
        with path.open("w") as file:
            Tournament(agents, rounds=2).play(workers=1, on_records=file.write)
        [turn.view for turn in next(read_records(path)).turns()]
        rate(path, quick=True, workers=1, quiet=True)


def training() -> None:
    from shkobba_train import load_config, train

    brief = ["steps=1", "play.rounds=8", "evaluation.opponents=[]", "evaluation.rounds=4"]
    with TemporaryDirectory() as folder:
        train(load_config("quickstart-2v2", [*brief, "play.solver=true"]), folder)


# Neighbours in this order share few kernels, so two cores seldom compile the same one.
PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part
    for part in (levels, environments, searches, tournaments, endgames, training)
}


class _Compiler(Worker[str, None]):
    def run(self, job: str) -> None:
        PARTS[job]()


def compile_parts() -> Iterator[str]:
    """Run all the parts, on all the cores, and yield the name of each as it finishes."""
    with closing(imap(_Compiler(), PARTS, ordered=False)) as finished:
        yield from (part for part, _ in finished)
    cache = open_rounds._cache  # type: ignore[attr-defined]
    # A cache that cannot be written is no error elsewhere, but here it undoes all the work.
    if not (isinstance(cache, KernelCache) and cache.is_stored()):
        raise ShkobbaError(
            "the machine code could not be stored. "
            "Set NUMBA_CACHE_DIR to a folder that can be written and has room."
        )
