"""Reasons: facts about a move that follow from the seat's view, whoever rates it.

An export's `reasons.mjs` is the twin of this file, and docs/hints.md defines each code.
"""

from collections.abc import Sequence
from typing import NamedTuple

from shkobba_agents.hints.foresight import keeps_last_capture, state_after, threats
from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS, VALUES
from shkobba_env.engine.records import UNDECIDED, State

REASONS = {
    "ten_diamonds": "wins the match with ten diamonds",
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
    "leaves_hayya": "leaves the seven of diamonds",
    "leaves_sweep": "leaves a shkobba",
}
"""Each code with its words in English, in the order in which a move lists them."""

_SIXES, _SEVENS = int(OF_VALUE[6]), int(OF_VALUE[7])


class Explanation(NamedTuple):
    reasons: list[str]
    sweep_chance: float


def explain(state: State, moves: Sequence[int]) -> list[Explanation]:
    """The reasons of each move. `state` is that of a view, and `moves` are all its legal ones."""
    if state["cut_choice"] == UNDECIDED:
        return [Explanation([], 0.0) for _ in moves]
    seat = int(state["turn"])
    afters = [state_after(state, move) for move in moves]
    chances = [threats(after, seat) for after in afters]
    some_leave_a_sweep = any(sweep for sweep, _ in chances)

    explained = []
    for after, (sweep, capture) in zip(afters, chances, strict=True):
        table = 0 if after["round_over"] else int(after["table"])
        facts = _gains(state, after, seat % 2) | {
            "keeps_last_capture": keeps_last_capture(state, after),
            "leaves_no_capture": table and not capture,
            "avoids_sweep": capture and not sweep and some_leave_a_sweep,
            "leaves_hayya": table & SEVEN_OF_DIAMONDS,
            "leaves_sweep": sweep,
        }
        reasons = [code for code in REASONS if facts[code]]
        # After ten diamonds the round is not scored, so nothing else counts.
        explained.append(Explanation(reasons[:1] if facts["ten_diamonds"] else reasons, sweep))
    return explained


def _gains(before: State, after: State, side: int) -> dict[str, int]:
    """What a move has brought its side, with the leftovers if it was the round's last."""
    had, has = int(before["piles"][side]), int(after["piles"][side])
    taken, were_sure = has & ~had, _sure_points(had)
    return {
        "ten_diamonds": after["rules"]["ten_diamonds_wins"] and has & DIAMONDS == DIAMONDS,
        "shkobba": after["shkobbas"][side] > before["shkobbas"][side],
        "takes_hayya": taken & SEVEN_OF_DIAMONDS,
        "takes_seven": taken & _SEVENS & ~SEVEN_OF_DIAMONDS,
        "takes_diamond": taken & DIAMONDS & ~SEVEN_OF_DIAMONDS,
    } | {code: sure and not were_sure[code] for code, sure in _sure_points(has).items()}


def _sure_points(pile: int) -> dict[str, bool]:
    """The points that a pile wins even if the other side takes every other card."""
    sevens, sixes = (pile & _SEVENS).bit_count(), (pile & _SIXES).bit_count()
    return {
        "wins_barmila": sevens > 2 or (sevens == 2 and sixes > 2),
        "wins_dinari": (pile & DIAMONDS).bit_count() > VALUES // 2,
        "wins_karta": pile.bit_count() > DECK_SIZE // 2,
    }
