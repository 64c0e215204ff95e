"""Views drawn at random from what a player at a real table remembers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import comb
from typing import Any, NamedTuple

from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import join
from shkobba_env.engine.cards import DIAMONDS
from shkobba_env.engine.records import FIRST_TABLE, HAND_SIZE, NOBODY, ROUND_MOVES, Records
from shkobba_env.engine.scoring import winner_at
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, parse_cards
from shkobba_env.rules import Rules

SAMPLES = 200


class _Moment(NamedTuple):
    """Where a round stands: the deal from 1, how many seats play before ours, and the piles."""

    deal: int
    before_us: int
    pile_sizes: tuple[int, int]


@dataclass(frozen=True)
class Remembered:
    """A turn of a card move. Pairs give the player's side first, and None is unknown."""

    rules: Rules
    hand: Sequence[str]
    table: Sequence[str]
    piles: tuple[Sequence[str], Sequence[str]] = ((), ())
    """Some of the cards that each side has captured."""
    pile_sizes: tuple[int, int] | None = None
    scores: tuple[int, int] | None = None
    shkobbas: tuple[int, int] = (0, 0)
    deal: int | None = None
    order: int | None = None
    """The player's place in each deal's order of play, from 1."""
    last_capturer: int | None = None

    def sample_views(self, seed: int | None, size: int = SAMPLES) -> Records:
        """View records that agree with all of it. Each deal that fits is as likely as another."""
        target, scores = self.rules.target, self.scores or (0, 0)
        if winner_at(*scores, target, self.rules.win_by) != NOBODY:
            raise ShkobbaError(
                f"at {scores[0]} to {scores[1]}, a match to {target} is over. "
                "If yours goes on, give its `target`."
            )
        given = [*self.hand, *self.table, *self.piles[0], *self.piles[1]]
        unplaced = card_texts(parse_cards(CARD_TEXTS) ^ parse_cards(given, self.rules))
        chance, moments = random.Random(seed), self._moments()
        views = []
        for _ in range(100 * size):
            moment = chance.choices(list(moments), list(moments.values()))[0]
            view = self._view(moment, chance.sample(unplaced, len(unplaced)), chance)
            diamonds = (parse_cards(pile, self.rules) & DIAMONDS for pile in view["piles"])
            if not (self.rules.ten_diamonds_wins and DIAMONDS in diamonds):
                views.append(read_turn(view))
            if len(views) == size:
                return join(views)
        raise ShkobbaError("one side would have all ten diamonds, so the match is over.")

    def _moments(self) -> dict[_Moment, float]:
        """Each moment that fits the counts of cards, with its weight."""
        players, moments = self.rules.players, dict[_Moment, float]()
        if not 1 <= len(self.hand) <= HAND_SIZE:
            raise ShkobbaError(f"a hand has 1 to {HAND_SIZE} cards, not {len(self.hand)}.")
        deals = range(1, ROUND_MOVES // (HAND_SIZE * players) + 1)
        for deal, before_us in product(deals, range(players)):
            if self.deal in (None, deal) and self.order in (None, before_us + 1):
                played = (HAND_SIZE * deal - len(self.hand)) * players + before_us
                captured = FIRST_TABLE + played - len(self.table)
                splits = {
                    _Moment(deal, before_us, (ours, captured - ours)): comb(captured, ours)
                    for ours in range(captured + 1)
                    if self._fits((ours, captured - ours), played, before_us)
                }
                moments |= {each: ways / sum(splits.values()) for each, ways in splits.items()}
        if not moments:
            raise ShkobbaError(
                f"no turn of a round fits all that. With {players} players a round has "
                f"{len(deals)} deals. Its first {FIRST_TABLE} cards and each card played lie on "
                "the table or in a pile, and a capture puts at least two in the pile."
            )
        return moments

    def _fits(self, sizes: tuple[int, int], played: int, before_us: int) -> bool:
        moves = ((played + 1 - before_us % 2) // 2, (played + before_us % 2) // 2)
        return self.pile_sizes in (None, sizes) and all(
            size >= max(len(self.piles[side]), 2 * self.shkobbas[side], self.last_capturer == side)
            and (size == 0 or (size > 1 and moves[side] > 0))
            for side, size in enumerate(sizes)
        )

    def _view(self, moment: _Moment, unplaced: list[str], chance: random.Random) -> dict[str, Any]:
        """The player sits in seat 0."""
        players, held = self.rules.players, len(self.hand)
        piles = [
            [*known, *(unplaced.pop() for _ in range(size - len(known)))]
            for known, size in zip(self.piles, moment.pile_sizes, strict=True)
        ]
        capturers = [side for side in (0, 1) if piles[side] and self.last_capturer in (None, side)]
        return {
            "rules": self.rules.to_dict(),
            "seat": 0,
            "turn": 0,
            "starter": -moment.before_us % players,
            "hand": list(self.hand),
            "table": list(self.table),
            "piles": piles,
            "last_capturer": chance.choice(capturers) if capturers else None,
            "scores": self.scores or [chance.randrange(self.rules.target) for _ in (0, 1)],
            "shkobbas": self.shkobbas,
            "hand_sizes": [held] * (players - moment.before_us) + [held - 1] * moment.before_us,
            "deck_size": ROUND_MOVES - HAND_SIZE * players * moment.deal,
        }
