"""make bench ARGS="levels {dial,prizes,lead,times} [--players 4] [--size N]"

The figures of docs/levels.md. The tests take some of them on a small sample.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from time import process_time

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shkobba_agents import Agent, load_agent
from shkobba_agents.candidates import Candidates, join, list_candidates, states_of
from shkobba_agents.prizes import reaches_target
from shkobba_env import Game, Rules
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, DIAMONDS, PLAIN, SEVEN_OF_DIAMONDS
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import moves_for, play_moves
from shkobba_eval import duel

SEED = 2026
Truths = NDArray[np.bool_]
Numbers = NDArray[np.float64]


def play_rounds(
    agents: Sequence[Agent], rules: Rules, scores: ArrayLike, size: int
) -> tuple[Numbers, Records]:
    """Side 0's margins in rounds from a score, with an agent for each side, and all its views."""
    games = new_games(rules, draw_seeds(np.random.default_rng(SEED), size))
    states, seen = games["state"], []
    states["scores"] = scores
    states["starter"] = states["turn"] = np.arange(size) % rules.players
    while not states["round_over"].all():
        for side, agent in enumerate(agents):
            rows = np.flatnonzero((states["round_over"] == 0) & (states["turn"] & 1 == side))
            views = views_to_move(games, rows)
            play_moves(games, rows, moves_for(games, rows, agent.act(views)), whole_match=False)
            seen += [views] * (side == 0)
    return games["result"]["points"] @ [1.0, -1.0], join(seen)


def passed_up(agent: Agent, views: Records) -> dict[str, Truths]:
    """For each kind of prize on the table, whether each chance of one was passed up for none.

    This reads the cards for itself, so that it can check `prizes.py`.
    """
    states = states_of(views)
    candidates = list_candidates(states)
    played = candidates.rows_of_actions(agent.act(views))
    taken, table = candidates.moves & ALL_CARDS, states["table"][candidates.turns]
    sweeps, hayya = (taken == table) & (taken > 0), taken & SEVEN_OF_DIAMONDS > 0
    banks_hayya = (1 << (candidates.moves >> DECK_SIZE) == SEVEN_OF_DIAMONDS) & (taken > 0)
    side, turns = states["turn"] & 1, np.arange(len(states))
    has_hayya = states["piles"][turns, side] & SEVEN_OF_DIAMONDS > 0
    sure = (states["scores"] + states["shkobbas"])[turns, side] + has_hayya
    one_short = (sure == states["rules"]["target"] - 1)[candidates.turns]
    twins = _diamonds_like(table) & table
    chose_between = (_diamonds_like(taken) ^ taken) & twins > 0  # It takes just one kind of them.

    def missed(prize: Truths) -> Truths:
        return ~(sweeps | hayya | banks_hayya)[played][candidates.total(prize.astype(int)) > 0]

    return {
        "shkobba": missed(sweeps),
        "seven of diamonds": missed(hayya),
        "diamond twin": (_diamonds_like(taken) & twins & ~taken > 0)[played][chose_between[played]],
        "winning shkobba": missed(sweeps & one_short),
    }


def match_points(states: Records, candidates: Candidates) -> Truths:
    """Which candidates bring their side's sure score to the target."""
    reaches = np.empty(len(candidates.moves), dtype=np.bool_)
    _write_match_points(states, candidates.turns, candidates.moves, reaches)
    return reaches


@kernel
def _write_match_points(states: Records, turns: Ints, moves: Ints, reaches: Truths) -> None:
    for row in range(len(moves)):
        reaches[row] = reaches_target(states[turns[row]], moves[row])


def _diamonds_like(cards: Ints) -> Ints:
    """The diamonds of the values of which there is a plain card among these."""
    plain = cards & PLAIN
    return (plain >> 1 | plain >> 2 | plain >> 3) & DIAMONDS


def print_dial(rules: Rules, size: int) -> None:
    baselines = ("random", "greedy", "counter", "pimc", "hard")
    print("| Strength |", " | ".join(f"`{name}`" for name in baselines), "| Points a round |")
    for strength in range(0, 101, 10):
        against = partial(duel, f"hard:strength={strength}", rules=rules, seed=SEED)
        rates = [against(other, matches=size).win_rate for other in baselines]
        margin = against("hard", rounds=10 * size).margin
        cells = [f"{100 * rate.mean:.0f}%" for rate in rates]
        widest = 50 * max(rate.high - rate.low for rate in rates)
        print(f"| {strength} |", " | ".join(cells), f"| {margin} | ± {widest:.1f}", flush=True)


def print_prizes(rules: Rules, size: int) -> None:
    hard = load_agent("hard", SEED)
    scores = np.random.default_rng(SEED).integers(rules.target, size=(size, 2))
    _, views = play_rounds([hard, load_agent("medium", SEED)], rules, scores, size)
    for spec in ("hard:strength=0", "easy", "medium", "hard"):
        passes = passed_up(load_agent(spec, SEED), views)
        print(spec, *(_share(kind, each) for kind, each in passes.items() if len(each)), sep="; ")
    cost = duel("hard", "hard:sensible=false", rules=rules, rounds=20 * size, seed=SEED)
    print("hard against hard:sensible=false, points a round:", cost.margin)


def print_lead(rules: Rules, size: int) -> None:
    def rounds(spec: str, scores: tuple[int, int]) -> tuple[Numbers, Records]:
        agents = load_agent(spec, SEED), load_agent("hard:goal=round", SEED)
        return play_rounds(agents, rules, scores, size)

    for scores in ((10, 0), (8, 1), (0, 10)):
        for_the_round, views = rounds("hard:goal=round", scores)
        for spec in ("hard", "hard:sensible=false"):
            gains = rounds(spec, scores)[0] - for_the_round
            print(f"{spec} at {scores}: {gains.mean():+.3f} ± {_half_width(gains):.3f}", end="")
            passes = passed_up(load_agent(spec, SEED), views)["winning shkobba"]
            print(f"; {_share('winning shkobba', passes)}" if len(passes) else "", flush=True)
    won = duel("hard", "hard:sensible=false", rules=rules, matches=2 * size, seed=SEED)
    print("hard against hard:sensible=false, matches won:", won.win_rate)


def print_times(rules: Rules, size: int) -> None:
    """The milliseconds of `choose`, on the turns with a choice in some rounds of `hard`'s."""
    hard, views = load_agent("hard", SEED), []
    for seed in range(SEED, SEED + size):
        game = Game(rules, seed=seed)
        while not game.rounds:
            view = game.view(game.turn)
            views += [view] * (len(game.legal_moves()) > 1)
            game.play(hard.choose(view))
    for spec in ("hard", "hard:release=2", "expert"):
        agent, marks = load_agent(spec, SEED), []
        for view in views[:30] + views:  # The first few warm it up.
            agent.choose(view)
            marks.append(1e3 * process_time())
        times = np.diff(marks[29:])
        median, top = np.percentile(times, (50, 99))
        print(f"{spec}: median {median:.2f}, mean {times.mean():.2f}, 99th percentile {top:.1f}")


def _share(kind: str, passes: Truths) -> str:
    return f"{kind} passed up {passes.sum()} in {len(passes)}, {passes.mean():.2%}"


def _half_width(sample: Numbers) -> float:
    return 1.96 * sample.std(ddof=1) / len(sample) ** 0.5


def main(
    figures: Mapping[str, tuple[Callable[[Rules, int], None], int]], usage: str | None
) -> None:
    """Print the figure that the command names. Each has its function and its usual size."""
    parser = argparse.ArgumentParser("make bench", usage=usage)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--size", type=int)
    arguments = parser.parse_args()
    show, size = figures[arguments.figure]
    show(Rules(arguments.players), arguments.size or size)


if __name__ == "__main__":
    figures = {
        "dial": (print_dial, 600),
        "prizes": (print_prizes, 5000),
        "lead": (print_lead, 10_000),
        "times": (print_times, 40),
    }
    main(figures, __doc__)
