"""What an agent's matches against itself say about the game."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, rows_played
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import NOBODY, RESULT, UNDECIDED, Records, record
from shkobba_env.engine.views import views_to_move
from shkobba_env.rules import Rules
from shkobba_env.stepping import play_moves
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally

_MATCHES_AT_ONCE = 4096
_POINTS = ("karta", "dinari", "hayya", "barmila")

_ROUND = record(
    ("match", np.int64),
    ("first", np.int8),  # the starting side
    ("scores", np.int16, 2),
    ("cut_card", np.int8),  # NO_CARD if the rules have no cut
    ("kept", np.bool_),
    ("result", RESULT),
    ("winner", np.int8),  # of the match, in the end
)


@dataclass(frozen=True)
class Insights:
    """Some matches of an agent against itself. `rounds` has one `_ROUND` record for each round."""

    rules: Rules
    matches: int
    rounds: Records

    def keep_shares(self, least: int) -> NDArray[np.float64]:
        """How often the cut card was kept, by value: for diamonds, then for the other suits.

        NaN where it came fewer than `least` times.
        """
        values, suits = np.divmod(self.rounds["cut_card"], 4)
        kinds = values + VALUES * (suits > 0)
        kept = np.bincount(kinds, self.rounds["kept"], 2 * VALUES)
        return _ratio(kept, np.bincount(kinds, minlength=2 * VALUES), least).reshape(2, VALUES)

    def starter_leads(self) -> dict[str, Estimate]:
        """The starter's lead in a match's first round, by category. "points" is the total."""
        results = self.rounds["result"][~self.rounds["scores"].any(axis=1)]
        leads = {name: (results[name] == 0) * 1 - (results[name] == 1) for name in _POINTS}
        for name in ("shkobbas", "points"):
            leads[name] = results[name][:, 0].astype(np.int64) - results[name][:, 1]
        tally = Tally.of(np.ones(len(results)), leads)
        return {name: tally[name] for name in leads}

    def winning_shares(self, least: int) -> NDArray[np.float64]:
        """How often the starting side went on to win, by its score and the other's.

        NaN where fewer than `least` rounds began so.
        """
        target, rounds = self.rules.target, self.rounds
        rounds = rounds[rounds["scores"].max(axis=1) < target]
        rows, first = np.arange(len(rounds)), rounds["first"]
        cells = rounds["scores"][rows, first] * target + rounds["scores"][rows, 1 - first]
        wins = np.bincount(cells, rounds["winner"] == first, target**2)
        return _ratio(wins, np.bincount(cells, minlength=target**2), least).reshape(target, target)


def study(
    agent: Agent,
    rules: Rules,
    matches: int,
    seed: int,
    on_progress: Callable[[int], object] = lambda _: None,
) -> Insights:
    """Let the agent play every seat of some matches. `on_progress` gets how many are done."""
    generator = np.random.default_rng(seed)
    agent.reseed(seed)
    parts = []
    for done in range(0, matches, _MATCHES_AT_ONCE):
        on_progress(done)
        seeds = draw_seeds(generator, min(_MATCHES_AT_ONCE, matches - done))
        parts.append(_rounds_of(agent, new_games(rules, seeds)))
    return Insights(rules, matches, np.concatenate(parts))


def _rounds_of(agent: Agent, games: Records) -> Records:
    current, finished = np.zeros(len(games), dtype=_ROUND), []
    current["match"] = np.arange(len(games))
    states, opening = games["state"], np.arange(len(games))
    while len(live := np.flatnonzero(games["winner"] == NOBODY)):
        current["first"][opening] = states["starter"][opening] & 1
        current["scores"][opening] = states["scores"][opening]
        current["cut_card"][opening] = states["cut_card"][opening]

        views = views_to_move(games, live)
        candidates = list_candidates(states_of(views))
        moves = candidates.moves[rows_played(agent, views, candidates)]
        at_cut = states["cut_choice"][live] == UNDECIDED
        current["kept"][live[at_cut]] = moves[at_cut] == KEEP

        opening = ended = live[play_moves(games, live, moves, whole_match=True)]
        current["result"][ended] = games["result"][ended]
        finished.append(current[ended])
    rounds = np.concatenate(finished)
    rounds["winner"] = games["winner"][rounds["match"]]
    return rounds


def _ratio(hits: NDArray[np.number], tries: NDArray[np.intp], least: int) -> NDArray[np.float64]:
    return np.where(tries >= least, hits / np.maximum(1, tries), np.nan)
