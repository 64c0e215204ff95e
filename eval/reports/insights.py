"""What an agent's matches against itself say about the game, as a page and as JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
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
from shkobba_eval.plain_data import plain
from shkobba_eval.reports import wording
from shkobba_eval.reports.rendering import render, scale, tint
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally

PAGE, DATA_FILE, VERSION = "insights.html", "insights.json", 1

FEWEST_ROUNDS, FEWEST_CUTS = 100, 10
"""A score that began fewer rounds is left blank, and so is a card that was cut less often."""

_NEARLY_ALWAYS = 0.85
_MOST_COLUMNS = 11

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


def page_files(insights: Insights, agent: str, seed: int) -> dict[str, bytes]:
    rules, leads = insights.rules, insights.starter_leads()
    cards = wording.cut_cards(rules)
    cuts = dict(zip(cards, insights.keep_shares(FEWEST_CUTS), strict=True)) if rules.cut else {}
    odds = insights.winning_shares(FEWEST_ROUNDS)
    data = {
        "version": VERSION,
        "agent": agent,
        "rules": rules,
        "seed": seed,
        "matches": insights.matches,
        "rounds": len(insights.rounds),
        "cuts_kept": {kind: shares.tolist() for kind, shares in cuts.items()},
        "starter_lead": leads,
        "starter_odds": odds.tolist(),
    }
    page = render(
        PAGE,
        **data,
        words=wording,
        faces=cards["plain"],
        cut_advice=_cut_advice(cuts, cards["plain"]),
        odds_tables=list(_tables(np.isfinite(odds))),
        fewest={"rounds": FEWEST_ROUNDS, "cuts": FEWEST_CUTS},
        lead_scale=scale([0, *(end for each in leads.values() for end in vars(each).values())]),
        share_tint=tint([1]),
    )
    texts = {PAGE: page, DATA_FILE: f"{json.dumps(plain(data), indent=2)}\n"}
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def _tables(known: NDArray[np.bool_]) -> Iterator[tuple[list[int], range]]:
    """The rows and the columns of each table of odds. One for all would be too wide."""
    for first in range(0, len(known), _MOST_COLUMNS):
        columns = range(len(known))[first:][:_MOST_COLUMNS]
        if rows := np.flatnonzero(known[:, columns].any(axis=1)).tolist():
            yield rows, columns


def _cut_advice(cuts: dict[str, NDArray[np.float64]], faces: Sequence[str]) -> list[str]:
    """A sentence for the diamonds and one for the other suits, on the cards that came up enough."""
    kinds = {"diamonds": ("diamonds", "diamond"), "plain": ("other suits", "card of another suit")}
    sentences = []
    for kind, shares in cuts.items():
        (group, one), kept, thrown = (
            kinds[kind],
            shares >= _NEARLY_ALWAYS,
            shares <= 1 - _NEARLY_ALWAYS,
        )
        close = np.isfinite(shares) & ~kept & ~thrown
        clauses = [
            f"{verb} {_listed(faces, which)}"
            for verb, which in (("keep", kept), ("throw", thrown))
            if which.any()
        ]
        if kept.all() or thrown.all():
            sentences.append(f"{'Keep' if kept.all() else 'Throw'} any {one}.")
        elif clauses:
            sentences.append(f"Of the {group}, {', and '.join(clauses)}.")
        if close.any():
            sentences.append(f"With {_listed(faces, close)} of the {group}, it goes either way.")
    return sentences


def _listed(faces: Sequence[str], which: NDArray[np.bool_]) -> str:
    *others, last = (faces[value] for value in np.flatnonzero(which).tolist())
    return f"{', '.join(others)} and {last}" if others else last
