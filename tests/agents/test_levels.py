from itertools import pairwise

import numpy as np
import pytest
from random_play import EVERY_OPTION
from sample_turns import games_in_play, views_of
from scipy.stats import ttest_rel

from shkobba_agents import load_agent
from shkobba_agents.candidates import join, states_of
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.loading.stored import load_networks
from shkobba_agents.models.weights import read_header
from shkobba_agents.paths import RELEASED_WEIGHTS, SHIPPED, level_files
from shkobba_agents.search.weighing import weigh_worlds
from shkobba_env import BatchEnv, Rules
from shkobba_eval.duels import duel
from shkobba_train import Config, load_config


@pytest.mark.slow
@pytest.mark.parametrize("level", ["easy", "medium", "hard", "expert:worlds=4"])
def test_a_level_plays_whole_matches_under_each_option(level):
    agent, other = load_agent(level), load_agent("random")
    results = [duel(agent, other, rules=rules, matches=2) for rules in EVERY_OPTION]  # All legal.
    assert sum(result.win_rate.mean for result in results) > 0.75 * len(results)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_the_levels_come_in_order(players):
    levels = [load_agent(name) for name in ("random", "easy", "medium", "hard")]
    for weaker, stronger in pairwise(levels):
        assert duel(stronger, weaker, rules=Rules(players), rounds=500, seed=1).margin.low > 0


@pytest.mark.slow
def test_expert_beats_hard_where_they_differ():
    """Both moves are played on to the round's end in the same fresh worlds, without the critic."""
    hard, expert = load_agent("hard"), load_agent("expert", seed=0)
    network = load_agent("hard:endgame=0")
    games, turns = BatchEnv(150, seed=0), []
    games.reset()
    for _ in range(31):  # Up to the last deal, which both leave to the solver.
        turns.append(games.views())
        games.step(hard.act(turns[-1]))
    views = join(turns[13:])
    moves = np.array([expert.act(views), hard.act(views)])
    differ = np.flatnonzero(moves[0] != moves[1])
    worlds = BatchEnv.from_views(views[differ], worlds=100, seed=1)
    weights = weigh_worlds(network, worlds).reshape(-1, 100)
    sides, means = views["seat"][differ].repeat(100), []
    for actions in moves[:, differ]:
        tried = worlds.copy()
        tried.step(actions.repeat(100))
        margins = tried.play_out(network)[np.arange(len(sides)), sides]
        means.append(np.average(margins.reshape(-1, 100), weights=weights, axis=1))
    assert ttest_rel(*means, alternative="greater").pvalue < 0.025


def test_hard_plays_differently_when_it_must_win_by_two():
    views = views_of(games_in_play(Rules(), 222))
    views["state"]["scores"] = (10, 9)
    by_one = load_agent("hard").assess(views)
    views["state"]["rules"]["win_by"] = 2
    by_two = load_agent("hard").assess(views)
    changed = by_one.candidates.total(np.abs(by_one.values - by_two.values)) > 0.05
    last_deal = views["state"]["deck_size"] == 0
    assert changed[last_deal].mean() > 0.5  # The solver's payoffs,
    assert changed[~last_deal].mean() > 0.5  # and the network's features.


def test_hard_plays_differently_at_ten_all():
    views = views_of(games_in_play(Rules(), 300, range(1, 25)))
    hard, for_the_round = load_agent("hard"), load_agent("hard:goal=round")
    opening = hard.act(views), for_the_round.act(views)
    views["state"]["scores"] = 10
    assert (hard.act(views) != opening[0]).any()
    assert (for_the_round.act(views) == opening[1]).all()


def test_the_chance_of_winning_follows_the_score():
    views, odds = views_of(games_in_play(Rules(), 20, [1])), load_networks(SHIPPED)[2].odds()
    means = []
    for scores in [(1, 9), (5, 5), (9, 1)]:
        views["state"]["scores"] = scores
        candidates, probabilities, values = load_agent("hard").assess(views)
        best = values[candidates.best(probabilities)]
        means.append(odds.winning_chances(states_of(views), best).mean())
    assert means == pytest.approx([0.05, 0.5, 0.95], abs=0.08)


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_a_weak_level_errs_often_and_blunders_seldom(level):
    views = views_of(games_in_play(Rules(), 600))
    candidates, _, values = load_agent("hard:solver=false").assess(views)
    played = candidates.rows_of_actions(load_agent(level, seed=0).act(views))
    losses = values[candidates.best(values)] - values[played]
    assert (losses > 0).mean() > 0.05
    assert (losses > 1.2).mean() < 0.025


@pytest.mark.parametrize("release", RELEASED_WEIGHTS)
@pytest.mark.parametrize(("players", "name"), [(2, "hard"), (4, "hard-2v2")])
def test_the_shipped_weights_are_small_and_the_latest_come_from_the_shipped_configs(
    release, players, name
):
    path = level_files(RELEASED_WEIGHTS[release])[players]
    header = read_header(path)
    config = Config(**header["config"])
    if release == max(RELEASED_WEIGHTS):
        assert config == load_config(name).model_copy(update={"version": config.version})
    assert header["steps"] >= config.steps
    assert path.stat().st_size < 1_000_000
    assert not {"pimc", "ismcts", *LEVELS} & set(config.league.opponents)
