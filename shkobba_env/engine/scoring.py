"""Who gets which point, and who wins the match."""

from typing import TypeAlias

from shkobba_env.engine.cards import DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS
from shkobba_env.engine.compiler import compiled, count, kernel
from shkobba_env.engine.records import NOBODY, Ints, Result, State

TEN_DIAMONDS_POINTS = 10
"""What ten diamonds count for where a round is measured on its own."""

Piles: TypeAlias = Ints


@compiled
def lead_in(piles: Piles, cards: int) -> int:
    """How many more of these cards side 0 has captured than side 1."""
    return count(piles[0] & cards) - count(piles[1] & cards)


@compiled
def _leader(lead: int) -> int:
    if lead == 0:
        return NOBODY
    return 0 if lead > 0 else 1


@compiled
def ten_diamonds_winner(state: State) -> int:
    if state.rules.ten_diamonds_wins:
        for side in range(2):
            if state.piles[side] & DIAMONDS == DIAMONDS:
                return side
    return NOBODY


@kernel
def score_round(state: State, result: Result) -> None:
    """Score a round that is over. After ten diamonds no other point is given."""
    piles = state.piles
    result.ten_diamonds = ten_diamonds_winner(state)
    if result.ten_diamonds == NOBODY:
        result.karta = _leader(count(piles[0]) - count(piles[1]))
        result.dinari = _leader(lead_in(piles, DIAMONDS))
        result.hayya = _leader(lead_in(piles, SEVEN_OF_DIAMONDS))
        result.barmila = _leader(lead_in(piles, OF_VALUE[7]) or lead_in(piles, OF_VALUE[6]))
    else:
        result.karta = result.dinari = result.hayya = result.barmila = NOBODY

    for side in range(2):
        result.shkobbas[side] = state.shkobbas[side]
        if result.ten_diamonds == NOBODY:
            result.points[side] = (
                state.shkobbas[side]
                + (result.karta == side)
                + (result.dinari == side)
                + (result.hayya == side)
                + (result.barmila == side)
            )
        else:
            result.points[side] = TEN_DIAMONDS_POINTS * (result.ten_diamonds == side)


@kernel
def winner_at(score_0: int, score_1: int, target: int, win_by: int) -> int:
    """The side that has won the match with these scores, or NOBODY."""
    decided = max(score_0, score_1) >= target and abs(score_0 - score_1) >= win_by
    return _leader(score_0 - score_1) if decided else NOBODY


@kernel
def match_winner(state: State, result: Result) -> int:
    """The side that has won the match after this round's result, or NOBODY."""
    if result.ten_diamonds != NOBODY:
        return result.ten_diamonds
    score_0, score_1 = state.scores[0] + result.points[0], state.scores[1] + result.points[1]
    return winner_at(score_0, score_1, state.rules.target, state.rules.win_by)
