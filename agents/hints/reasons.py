"""Reasons: what is true of each move, as far as the seat's view shows it.

js/play/reasons.mjs is the twin of this file, and docs/hints.md defines each code.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from shkobba_agents.hints.foresight import (
    can_capture_again,
    keeps_last_capture,
    state_after,
    threats,
    wins_match,
)
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS, VALUES
from shkobba_env.engine.moves import KEEP, THROW
from shkobba_env.engine.records import State
from shkobba_env.formats.notation import split_move

MERITS = {
    "ten_diamonds": "wins the match with ten diamonds",
    "wins_match": "wins the match",
    "shkobba": "makes a shkobba",
    "takes_hayya": "takes the seven of diamonds",
    "wins_barmila": "wins barmila",
    "wins_dinari": "wins dinari",
    "wins_karta": "wins karta",
    "takes_seven": "takes a seven",
    "takes_diamond": "takes a diamond",
    "keeps_last_capture": "keeps the last capture",
    "leaves_no_capture": "leaves nothing to take",
    "avoids_sweep": "leaves no shkobba",
}
"""What speaks for any move. Each code has its words in English."""

LESSER_MERITS = {
    "only_move": "is the only move",
    "equal_moves": "is as good as the others, which differ only in plain suits",
    "takes_most": "takes the most cards",
    "takes_cards": "takes cards for karta",
    "nothing_to_take": "nothing can be captured",
    "least_sweep_risk": "has the least risk of a shkobba",
    "least_capture_risk": "has the least risk of a capture",
    "keeps_capture": "keeps a card for a capture",
    "keeps_scoring_card": "keeps a diamond or a seven off the table",
    "keeps_high_card": "keeps a high card, which can take the most sums",
    "draws_another": "draws another card, and has the first chance to take this one",
    "rated_best": "is what the bot rates best",
}
"""Given only to the advised move, and only if it has none of the others."""

WARNINGS = {"leaves_hayya": "leaves the seven of diamonds", "leaves_sweep": "leaves a shkobba"}

REASONS = MERITS | LESSER_MERITS | WARNINGS
CODES = tuple(REASONS)
"""All the codes, in the order in which a move lists them."""

SURE_WINS = ("ten_diamonds", "wins_match")
HIGH_VALUE = 6

_SIXES, _SEVENS = int(OF_VALUE[6]), int(OF_VALUE[7])
_SCORING_CARDS = DIAMONDS | _SEVENS


class Explanation(NamedTuple):
    reasons: list[str]
    sweep_chance: float


class _Risk(NamedTuple):
    """The chances that the next seat can answer a move with a shkobba, and with a capture."""

    sweep: float
    capture: float


def explain(states: Sequence[State], moves: Sequence[int], advised: int) -> list[Explanation]:
    """The reasons of each legal move, of which one is advised.

    `states` are those of one view, or of several with the same hand and table. A reason then
    holds in every one of them, and a chance is their mean.
    """
    seat = int(states[0]["turn"])
    if advised in (KEEP, THROW):
        reasons = _holding(_at_the_cut(int(states[0]["cut_card"]), advised)) or ["rated_best"]
        return [Explanation(reasons if move == advised else [], 0.0) for move in moves]

    afters = {move: [state_after(state, move) for state in states] for move in moves}
    risks = {
        move: _Risk(*map(fmean, zip(*(threats(after, seat) for after in each), strict=True)))
        for move, each in afters.items()
    }
    explained = []
    for move in moves:
        pairs = zip(states, afters[move], strict=True)
        reasons = _holding(*(_facts(before, after, move, risks) for before, after in pairs))
        if "ten_diamonds" in reasons:  # The round is then not scored, so nothing else counts.
            reasons = ["ten_diamonds"]
        if move == advised and not MERITS.keys() & reasons:
            lesser = _holding(*(_lesser_merits(after, seat, move, risks) for after in afters[move]))
            is_bare = lesser in ([], ["nothing_to_take"])  # That is as true of the other moves.
            reasons = lesser + ["rated_best"] * is_bare + reasons
        explained.append(Explanation(reasons, risks[move].sweep))
    return explained


def _holding(*facts: Mapping[str, object]) -> list[str]:
    return [code for code in CODES if all(each.get(code) for each in facts)]


def _at_the_cut(card: int, move: int) -> dict[str, object]:
    if move == THROW:
        return {"draws_another": True}
    return {
        "keeps_scoring_card": 1 << card & _SCORING_CARDS,
        "keeps_high_card": card // 4 + 1 >= HIGH_VALUE,
    }


def _facts(before: State, after: State, move: int, risks: Mapping[int, _Risk]) -> dict[str, object]:
    """The round's last move counts the leftovers that its side gets as taken."""
    side, (sweep, capture) = before["turn"] % 2, risks[move]
    had, has = int(before["piles"][side]), int(after["piles"][side])
    taken, were_sure = has & ~had, _sure_points(had)
    table = 0 if after["round_over"] else int(after["table"])
    return {
        "ten_diamonds": after["rules"]["ten_diamonds_wins"] and has & DIAMONDS == DIAMONDS,
        "wins_match": wins_match(before, after),
        "shkobba": after["shkobbas"][side] > before["shkobbas"][side],
        "takes_hayya": taken & SEVEN_OF_DIAMONDS,
        **{code: sure and not were_sure[code] for code, sure in _sure_points(has).items()},
        "takes_seven": taken & _SEVENS & ~SEVEN_OF_DIAMONDS,
        "takes_diamond": taken & DIAMONDS & ~SEVEN_OF_DIAMONDS,
        "keeps_last_capture": keeps_last_capture(before, after),
        "leaves_no_capture": table and not capture,
        "avoids_sweep": capture and not sweep and any(risk.sweep for risk in risks.values()),
        "leaves_hayya": table & SEVEN_OF_DIAMONDS,
        "leaves_sweep": sweep,
    }


def _lesser_merits(
    after: State, seat: int, move: int, risks: Mapping[int, _Risk]
) -> dict[str, object]:
    if len(set(map(action_of, risks))) == 1:
        return {"only_move": len(risks) == 1, "equal_moves": len(risks) > 1}
    (card, taken), (sweeps, captures) = split_move(move), zip(*risks.values(), strict=True)
    most = max(split_move(each)[1].bit_count() for each in risks)
    holds_scoring_card = after["hands"][seat] & _SCORING_CARDS
    highest_kept = (int(after["hands"][seat]).bit_length() + 3) // 4
    cards_count = not any(_sure_points(int(pile))["wins_karta"] for pile in after["piles"])
    return {
        "takes_most": cards_count and 0 < taken.bit_count() == most,
        "takes_cards": cards_count and 0 < taken.bit_count() < most,
        "nothing_to_take": not most,
        "least_sweep_risk": risks[move].sweep == min(sweeps) < max(sweeps),
        "least_capture_risk": risks[move].capture == min(captures) < max(captures),
        "keeps_capture": can_capture_again(after, seat),
        "keeps_scoring_card": not taken and not 1 << card & _SCORING_CARDS and holds_scoring_card,
        "keeps_high_card": not most and highest_kept >= max(HIGH_VALUE, card // 4 + 2),
    }


def _sure_points(pile: int) -> dict[str, bool]:
    """The points that a pile wins even if the other side takes every other card."""
    sevens, sixes = (pile & _SEVENS).bit_count(), (pile & _SIXES).bit_count()
    return {
        "wins_barmila": sevens > 2 or (sevens == 2 and sixes > 2),
        "wins_dinari": (pile & DIAMONDS).bit_count() > VALUES // 2,
        "wins_karta": pile.bit_count() > DECK_SIZE // 2,
    }
