"""Each entrant's rating, and its figures over all its games."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np

from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.records import Ints
from shkobba_eval.scores import CATEGORIES, GROUPS
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.ratings import rate
from shkobba_eval.tournament.pairing import Habits
from shkobba_eval.tournament.saved import SavedTournament


@dataclass(frozen=True)
class Standing:
    """One entrant's figures over all its games, as docs/evaluation.md defines them.

    Points and margins are averages a round. What was not measured is NaN.
    """

    rank: int
    name: str
    rating: Estimate
    games: int
    win_rate: float
    margin: float
    points_for: Mapping[str, float]
    points_against: Mapping[str, float]
    margin_starting: float
    margin_following: float
    cut_keep_rate: float
    cut_keep_rates: Mapping[str, list[float]]
    """For "diamonds" and for "plain" cards, by value from 1 to 10."""
    last_deal_choices: int
    last_deal_mistake_rate: float
    last_deal_points_lost: float
    timed_choices: int
    seconds_median: float
    seconds_p99: float
    seconds_in_batches: float


def standings_of(tournament: SavedTournament) -> list[Standing]:
    """Best first. An entrant that has not finished a game is left out."""
    played = {pair: each for pair, each in tournament.pairings.items() if each.played.shuffles}
    names = [name for name in tournament.texts if any(name in pair for pair in played)]
    wins = np.zeros((len(names), len(names), GROUPS))
    for pair, pairing in played.items():
        a, b = map(names.index, pair)
        wins[a, b], wins[b, a] = pairing.score.half_wins / 2
    ratings = rate(wins, tournament.schedule.seed)
    standings = [_standing(tournament, *each) for each in zip(names, ratings, strict=True)]
    standings.sort(key=lambda each: (-round(each.rating.mean, 6), -each.margin))
    return [replace(each, rank=rank) for rank, each in enumerate(standings, 1)]


def _standing(tournament: SavedTournament, name: str, rating: Estimate) -> Standing:
    """An entrant's figures over all its pairings. The caller fills in its rank."""
    own = [(each, pair.index(name)) for pair, each in tournament.pairings.items() if name in pair]
    scores = [(each.score, team) for each, team in own]

    def total(figure: str, *, ours: bool = True) -> Any:
        return sum(getattr(score, figure)[team if ours else 1 - team] for score, team in scores)

    games = sum(2 * score.sample.shuffles for score, _ in scores)
    rounds = sum(score.sample.rounds for score, _ in scores)
    finished = nan if tournament.schedule.endgame else rounds  # The endgame scores no category.
    scored, conceded = total("points") / finished, total("points", ours=False) / finished
    habits = sum(
        ((each.played.habits_of_a, each.played.habits_of_b)[team] for each, team in own), Habits()
    )
    solved = habits.last_deal_choices > 0
    median, p99 = np.quantile(habits.choice_seconds or [nan], [0.5, 0.99])
    return Standing(
        rank=0,
        name=name,
        rating=rating,
        games=games,
        win_rate=_ratio(total("half_wins").sum(), 2 * games),
        margin=_ratio(sum((1 - 2 * team) * score.sample.lead for score, team in scores), rounds),
        points_for=dict(zip(CATEGORIES, scored.tolist(), strict=True)),
        points_against=dict(zip(CATEGORIES, conceded.tolist(), strict=True)),
        margin_starting=_ratio(total("lead_when_starting"), total("started")),
        margin_following=_ratio(
            -total("lead_when_starting", ours=False), total("started", ours=False)
        ),
        cut_keep_rate=_ratio(habits.cuts_kept.sum(), habits.cuts.sum()),
        cut_keep_rates={
            kind: list(
                map(_ratio, _by_value(habits.cuts_kept, suits), _by_value(habits.cuts, suits))
            )
            for kind, suits in (("diamonds", slice(1)), ("plain", slice(1, None)))
        },
        last_deal_choices=habits.last_deal_choices,
        last_deal_mistake_rate=_ratio(habits.last_deal_mistakes, habits.last_deal_choices),
        last_deal_points_lost=habits.last_deal_regret / rounds if solved else nan,
        timed_choices=len(habits.choice_seconds),
        seconds_median=float(median),
        seconds_p99=float(p99),
        seconds_in_batches=_ratio(habits.seconds, habits.moves),
    )


def _by_value(by_card: Ints, suits: slice) -> Ints:
    return by_card.reshape(VALUES, -1)[:, suits].sum(axis=1)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan
