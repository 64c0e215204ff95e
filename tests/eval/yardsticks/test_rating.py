"""Error rates, and the luck of the cards."""

from dataclasses import replace

import numpy as np
import pytest

from shkobba_agents import load_agent
from shkobba_agents.candidates import join, take
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.search.solver import last_deal_regrets
from shkobba_env import Rules
from shkobba_eval import Tournament, rate, summarise
from shkobba_eval.batches import DuelBatch
from shkobba_eval.judge import Judge
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.yardsticks import luck
from shkobba_eval.yardsticks.error_rates import ErrorRate, Rater


def played(a, b, rounds, rules=None):
    """The turns of a duel, game by game: views, moves, actions, games; and side 0's margins."""
    schedule = Schedule.of(rules or Rules(), rounds, None, seed=0)
    batch = DuelBatch(([load_agent(a)], [load_agent(b)]), schedule, range(rounds // 2))
    turns = list(batch.turns())
    moves, actions, rows = (
        np.concatenate([getattr(turn, name) for turn in turns])
        for name in ("moves", "actions", "rows")
    )
    order = np.argsort(rows, kind="stable")
    views = take(join([turn.views for turn in turns]), order)
    margins = -np.diff(batch.games["result"]["points"]).ravel()
    return views, moves[order], actions[order], rows[order], margins


@pytest.mark.slow
def test_a_noisy_judge_does_not_count_its_own_noise_as_errors():
    views, _, actions, *_ = played("hard", "hard", 30)
    early = np.flatnonzero(views["state"]["deck_size"] > 6)  # Later the values are exact.
    found = Judge(load_agent("expert:worlds=2,anchor=1e-5")).judge(
        take(views, early), actions[early], 0
    )
    assert found.suspected.sum() / 60 > 0.5  # A round and a side, in the worlds that chose.
    assert found.losses.sum() / 60 < 0.1


def test_the_last_deal_of_two_players_is_judged_exactly():
    views, _, actions, *_ = played("random", "random", 20)
    last = np.flatnonzero(views["state"]["deck_size"] == 0)
    found, levels = Rater(worlds=2).rate(take(views, last), actions[last], seed=0)
    assert found.losses.tolist() == last_deal_regrets(take(views, last), actions[last]).tolist()
    assert found.losses.max() >= 1
    assert not levels["hard"].any()


@pytest.mark.slow
def test_experts_loss_is_measured_like_any_other():
    views, _, actions, *_ = played("hard:goal=round", "hard:goal=round", 2)
    found, levels = Rater(worlds=16).rate(views, actions, seed=0)
    assert levels["hard"].tolist() == found.losses.tolist()
    assert levels["expert"].any()


def test_the_judge_is_expert_for_the_round_on_every_move():
    judging = Judge(load_agent("expert")).agent.bot
    assert judging == replace(
        LEVELS["expert"], goal="round", within=None, breadth=None, sensible=False
    )


@pytest.mark.slow
def test_a_weaker_agent_loses_more_and_is_nearest_to_a_weaker_level():
    weak, strong = (
        rate(spec, rounds=12, worlds=16, workers=1).players[spec] for spec in ("random", "hard")
    )
    assert weak.loss.low > strong.loss.high
    assert weak.nearest_level == "easy"
    assert strong.nearest_level in ("hard", "expert")
    assert sum(deal.mean for deal in weak.by_deal.values()) == pytest.approx(weak.loss.mean)


@pytest.mark.parametrize(
    ("losses", "level", "caveat"),
    [
        ([0.0, 0.02] * 20, "expert", "The judge is too weak"),
        ([0.1, 0.2] * 20, "hard", None),
        ([0.0, 1.2] * 2, "medium", "from easy to expert"),
        ([2.0], "easy", "One round is too few"),
    ],
)
def test_it_says_what_it_cannot_tell(losses, level, caveat):
    ones = np.ones(len(losses))
    levels = {"easy": 1.3 * ones, "medium": 0.7 * ones, "hard": 0.14 * ones, "expert": 0.01 * ones}
    found = ErrorRate(len(losses), Tally.of(ones, {"loss": losses} | levels))
    assert (found.nearest_level, found.judge_too_weak) == (level, level == "expert")
    assert [caveat in each for each in found.caveats] == [True] * (caveat is not None)


@pytest.mark.slow
def test_luck_explains_most_of_a_strong_players_result():
    views, moves, _, rows, margins = played("hard", "counter:solver=true", 40)
    found = np.bincount(
        rows, luck.LuckMeter("hard", "medium", "easy").luck(views, moves, rows, seed=0)
    )
    sides = np.array([1, -1] * 20)
    assert (sides * (margins - found)).var() < 0.5 * (sides * margins).var()


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(), Rules(4, cut=False, ten_diamonds_wins=True)])
def test_luck_owes_nothing_to_skill(rules, monkeypatch):
    """On duplicate shuffles the cards nearly cancel, so a small sample shows any bias."""
    monkeypatch.setattr(luck, "OTHER_DEALS", 3)
    monkeypatch.setattr(luck, "_TRUE_PLAYOUTS", 1)
    views, moves, _, rows, margins = played("counter", "random", 200, rules)
    found = np.bincount(
        rows, luck.LuckMeter("hard", "medium", "easy").luck(views, moves, rows, seed=0)
    )
    figures = {"luck": found[::2] - found[1::2], "margin": margins[::2] - margins[1::2]}
    tally = Tally.of(np.full(100, 2), figures)
    assert tally["luck"].low < 0 < tally["luck"].high < 0.3 * tally["margin"].mean


def margins_with_and_without_luck(*specs, **games):
    margins = []
    for remove_luck in (False, True):
        tournament = Tournament(specs, remove_luck=remove_luck, **games)
        tournament.play(workers=1)
        summary = summarise(tournament)
        margins.append(summary.pairings[0].margin)
        assert summary.standings[0].margin == pytest.approx(abs(margins[-1].mean))
    return margins


@pytest.mark.slow
def test_removing_luck_narrows_a_duel_of_strong_agents_and_keeps_its_margin():
    """Over 100,000 rounds, this duel's margin is 0.041."""
    plain, less_luck = margins_with_and_without_luck("hard:release=2", "hard:release=1", rounds=400)
    assert less_luck.high - less_luck.low < (plain.high - plain.low) / 2**0.5
    assert less_luck.low < 0.041 < less_luck.high


@pytest.mark.parametrize("games", [{"rounds": 4}, {"matches": 2}])
def test_the_same_games_have_the_same_luck(games):
    _, less_luck = margins_with_and_without_luck("a=greedy", "b=greedy", **games)
    assert less_luck.mean == 0
