"""What an agent's matches against itself say about the game, as a page and as JSON."""

import json
import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, rows_played
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import NOBODY, RESULT, UNDECIDED, Records, record
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import generator_for, path_of, whole_number
from shkobba_env.rules import Rules
from shkobba_env.stepping import play_moves
from shkobba_env.system.files import prepare_folder, replace_files
from shkobba_eval.display.progress import followed
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table
from shkobba_eval.display.wording import CATEGORY_NAMES, cut_cards, other_options
from shkobba_eval.keywords import GivenRules, rules_among, stated_rules
from shkobba_eval.plain_data import plain
from shkobba_eval.reports.rendering import render, scale, tint
from shkobba_eval.stats.intervals import Estimate, wilson
from shkobba_eval.stats.tallies import Tally

PAGE, DATA_FILE, VERSION = "insights.html", "insights.json", 1

FEWEST_ROUNDS, FEWEST_CUTS = 100, 10
"""A score that began fewer rounds is left blank, and so is a card that was cut less often."""

_NEARLY_ALWAYS = 0.85
_MOST_COLUMNS = 11

_MATCHES_AT_ONCE, _MOST_MATCHES = 4096, 10**6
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


@dataclass(frozen=True, repr=False)
class Insights(Result):
    """Some matches of an agent against itself. Its tables are "leads", "cuts" and "odds"."""

    agent: str
    fingerprint: str
    rules: Rules
    seed: int
    matches: int
    rounds: Records
    """One `_ROUND` record for each round."""

    def keep_shares(self, least: int) -> NDArray[np.float64]:
        """How often the cut card was kept, by value: for diamonds, then for the other suits.

        NaN where it came fewer than `least` times.
        """
        values, suits = np.divmod(self.rounds["cut_card"], 4)
        kinds = values + VALUES * (suits > 0)
        kept = np.bincount(kinds, self.rounds["kept"], 2 * VALUES)
        came = np.bincount(kinds, minlength=2 * VALUES)
        return np.where(came >= least, kept / np.maximum(1, came), nan).reshape(2, VALUES)

    def starter_leads(self) -> dict[str, Estimate]:
        """The starter's lead in a match's first round, by category. "points" is the total."""
        results = self.rounds["result"][~self.rounds["scores"].any(axis=1)]
        leads = {name: (results[name] == 0) * 1 - (results[name] == 1) for name in _POINTS}
        for name in ("shkobbas", "points"):
            leads[name] = results[name][:, 0].astype(np.int64) - results[name][:, 1]
        tally = Tally.of(np.ones(len(results)), leads)
        return {name: tally[name] for name in leads}

    def odds(self, least: int = FEWEST_ROUNDS) -> dict[tuple[int, int], Estimate]:
        """How often the starting side went on to win, by its score and the other's.

        A score that began fewer than `least` rounds is left out.
        """
        target, rounds = self.rules.target, self.rounds
        rounds = rounds[rounds["scores"].max(axis=1) < target]
        rows, first = np.arange(len(rounds)), rounds["first"]
        cells = rounds["scores"][rows, first] * target + rounds["scores"][rows, 1 - first]
        wins, tries = np.bincount(cells, rounds["winner"] == first), np.bincount(cells).tolist()
        return {
            divmod(cell, target): wilson(float(wins[cell] / size), size, size)
            for cell, size in enumerate(tries)
            if size >= least
        }

    def cuts(self) -> dict[str, NDArray[np.float64]]:
        shares = zip(cut_cards(self.rules), self.keep_shares(FEWEST_CUTS), strict=True)
        return dict(shares) if self.rules.cut else {}

    def parts(self) -> Iterator[Part]:
        yield Line(self.conditions(), "faint")
        yield self.leads_table()
        yield Line(self.seat_advice(), "strong")
        if self.rules.cut:
            yield Line(self.cut_advice(), "strong")
        kept = [
            {"suit": kind, "value": value, "kept": share}
            for kind, shares in self.cuts().items()
            for value, share in enumerate(shares, 1)
        ]
        odds = [{"score": a, "other_score": b, "won": won} for (a, b), won in self.odds().items()]
        yield from (Table("cuts", (), kept), Table("odds", (), odds))

    def conditions(self) -> str:
        played = f"{self.matches:,} matches against itself", f"{len(self.rounds):,} rounds"
        rules = f"{self.rules.players} players", f"to {self.rules.target} points"
        return ", ".join([*played, *rules, *other_options(self.rules), f"seed {self.seed}"])

    def leads_table(self) -> Table:
        leads = self.starter_leads().items()
        rows = [{"point": CATEGORY_NAMES.get(key, "in all"), "lead": lead} for key, lead in leads]
        return Table(
            "leads", [Column("point", ""), Column("lead", "the starter's lead", "+.2f")], rows
        )

    def seat_advice(self) -> str:
        unclear = "These matches do not show which seat is better."
        answers = unclear, "It is better to start.", "It is better not to start."
        return answers[self.starter_leads()["points"].side_of(0)]

    def cut_advice(self) -> str:
        sentences = _cut_advice(self.cuts(), cut_cards(self.rules)["plain"])
        return " ".join(sentences) or "No card came up often enough for advice. Play more matches."

    def to_dict(self) -> dict[str, Any]:
        odds, scores, unknown = self.odds(), range(self.rules.target), Estimate(nan, nan, nan)
        grid = [[odds.get((row, column), unknown) for column in scores] for row in scores]
        figures = {
            "rounds": len(self.rounds),
            "cuts_kept": {kind: shares.tolist() for kind, shares in self.cuts().items()},
            "starter_lead": self.starter_leads(),
            "starter_odds": [[each.mean for each in row] for row in grid],
            "starter_odds_ci95": [[(each.low, each.high) for each in row] for row in grid],
        }
        return plain({"version": VERSION} | vars(self) | figures)


def insights(
    agent: AgentLike = "hard",
    *,
    out: str | os.PathLike[str] | None = None,
    matches: int = 40_000,
    rules: GivenRules = None,
    players: int | None = None,
    target: int | None = None,
    seed: int = 0,
    quiet: bool = False,
) -> Insights:
    """Let an agent play every seat of some matches. `out` is an empty folder for the page."""
    rules, matches = (
        stated_rules(rules, players, target),
        whole_number(matches, "matches", 2, _MOST_MATCHES),
    )
    recipe = Recipe.of(agent, rules.get("players"))
    results = _studied(recipe, rules_among([recipe], rules), matches, seed)
    if folder := path_of(out) if out else None:
        with attempt(f"write to {folder}"):
            prepare_folder(folder)
            if any(folder.iterdir()):
                raise ShkobbaError(f"{folder} holds other files. Give `out` a new or empty folder.")
    found = followed(results, matches, lambda so_far: so_far.matches, unit="matches", quiet=quiet)
    if folder:
        with attempt(f"write to {folder}"):
            replace_files({folder / name: content for name, content in page_files(found).items()})
    return found


def _studied(
    recipe: Recipe, rules: Rules, matches: int, seed: int
) -> Generator[Insights, None, None]:
    generator, about, rounds = (
        generator_for(seed),
        (recipe.name, recipe.fingerprint),
        np.zeros(0, _ROUND),
    )
    with recipe.playing(seed) as agent:
        for done in range(0, matches, _MATCHES_AT_ONCE):
            seeds = draw_seeds(generator, min(_MATCHES_AT_ONCE, matches - done))
            rounds = np.concatenate([rounds, _rounds_of(agent, new_games(rules, seeds))])
            yield Insights(*about, rules, seed, done + len(seeds), rounds)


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


def page_files(found: Insights) -> dict[str, bytes]:
    scores, leads = range(found.rules.target), found.starter_leads().values()
    page = render(
        PAGE,
        insights=found,
        odds=found.odds(),
        odds_columns=[scores[first:][:_MOST_COLUMNS] for first in scores[::_MOST_COLUMNS]],
        fewest={"rounds": FEWEST_ROUNDS, "cuts": FEWEST_CUTS},
        lead_scale=scale([0, *(end for each in leads for end in vars(each).values())]),
        share_tint=tint([1]),
    )
    texts = {PAGE: page, DATA_FILE: f"{json.dumps(found.to_dict(), indent=2)}\n"}
    return {name: text.encode(errors="replace") for name, text in texts.items()}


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
