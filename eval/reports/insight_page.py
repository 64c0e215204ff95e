"""The page of an agent's insights, and the same figures as JSON."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from shkobba_eval.plain_data import plain
from shkobba_eval.reports import wording
from shkobba_eval.reports.insights import Insights
from shkobba_eval.reports.rendering import render, scale, tint

PAGE, DATA_FILE, VERSION = "insights.html", "insights.json", 1

FEWEST_ROUNDS, FEWEST_CUTS = 100, 10
"""A score that began fewer rounds is left blank, and so is a card that was cut less often."""

_NEARLY_ALWAYS = 0.85
_MOST_COLUMNS = 11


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
