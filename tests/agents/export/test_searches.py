"""createBot's searches against Python's: one `expert`, and one search of the fifth deal."""

import json
from functools import partial

import numpy as np
import pytest
from javascript.comparing import codes_of
from javascript.running import SCRIPTS, moves_in, node, plain
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.export.samples import sample_views
from shkobba_agents.search.solver import in_last_deal
from shkobba_env.endgame.positions import in_fifth_deal

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]


@pytest.fixture
def ask(answers, exported):
    return partial(answers, exported, entry="createBot", assess=True)


def values_in(given):
    return np.array([move["value"] for answer in given for move in answer["moves"]])


def choices_among(views, wanted, most):
    has_choice = list_candidates(states_of(views)).sizes > 1
    return take(views, np.flatnonzero(wanted & has_choice)[:most])


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_the_fifth_deal_has_pythons_values(level, ask, views):
    """The export's weights are rounded, so now and then it leaves out another unlikely hand."""
    some = choices_among(views, in_fifth_deal(views), 90)
    candidates, probabilities, values = load_agent(level).assess(some)
    given = ask(plain(some), {"level": level})
    assert np.quantile(np.abs(values_in(given) - values), 0.9) < 0.005
    assert (
        codes_of(moves_in(given)) == candidates.moves[candidates.best(probabilities)]
    ).mean() > 0.95
    assert np.abs(load_agent("hard:endgame=0").assess(some).values - values).mean() > 0.02


@pytest.mark.parametrize("players", [2, 4])
def test_expert_is_as_near_to_pythons_as_that_is_to_itself(players, ask, hard, views):
    state = views["state"]
    undecided = (np.abs(np.diff(state["scores"]).ravel()) < 3) & (state["rules"]["target"] > 3)
    searched = ~in_last_deal(views) & ~in_fifth_deal(views) & (state["deck_size"] < 40)
    late = (state["in_hands"] <= players + 2) & (state["rules"]["players"] == players)
    some = choices_among(views, undecided & searched & late, 60)
    runs = players  # Four players' searches are noisier, so more are averaged.
    again = take(some, np.tile(np.arange(len(some)), runs))
    values, others = (
        load_agent("expert", seed).assess(again).values.reshape(runs, -1).mean(axis=0)
        for seed in range(2)
    )
    noise = np.abs(others - values).mean()

    given = ask(plain(again), {"level": "expert", "worlds": 288})
    assert np.abs(values_in(given).reshape(runs, -1).mean(axis=0) - values).mean() < 1.5 * noise
    assert (
        np.abs(hard.assess(some).values - values).mean() > 1.5 * noise
    )  # The critic alone would not pass.


def best_moves(agent, views):
    candidates, probabilities, _ = agent.assess(views)
    return candidates.moves[candidates.best(probabilities)]


@pytest.mark.parametrize("players", [2, 4])
def test_expert_leaves_the_networks_move_where_pythons_does(players, ask, on_graph):
    """Those are the views in which two of Python's searches agree on another move than hard's."""
    views = sample_views(on_graph, 2000 if players == 2 else 8000, seed=1)
    state, (candidates, policy, _) = views["state"], on_graph.assess(views)
    late = (state["in_hands"] <= players + 3) & (state["rules"]["players"] == players)
    searched = ~in_last_deal(views) & ~in_fifth_deal(views) & (state["deck_size"] < 40)
    some = choices_among(
        views, searched & late & (policy[candidates.best(policy)] < 0.97), 80 * players
    )
    first, second = (best_moves(load_agent("expert", seed), some) for seed in range(2))
    changed = np.flatnonzero((first == second) & (first != best_moves(on_graph, some)))
    assert len(changed) >= 5
    given = ask(plain(take(some, changed)), {"level": "expert", "worlds": 288})
    assert (codes_of(moves_in(given)) == first[changed]).mean() >= 0.6


def test_the_fifth_deals_search_leaves_the_networks_move_where_pythons_does(
    ask, hard, on_graph, views
):
    some = choices_among(views, in_fifth_deal(views), 300)
    searched = best_moves(hard, some)
    changed = np.flatnonzero(searched != best_moves(on_graph, some))
    assert len(changed) >= 5
    assert (codes_of(moves_in(ask(plain(take(some, changed))))) == searched[changed]).mean() >= 0.8


def test_expert_plays_under_every_rule_with_the_least_of_budgets(ask, views):
    some = plain(views[:150])
    overlooked = view_with("1d 7h 10c", "3s 3h 8d 9c 5c", others="6c 7c", moves=["3h"], turn=1)
    for budget in ({"worlds": 1}, {"milliseconds": 0.001}):
        given = ask([*some, overlooked], {"level": "expert", **budget})
        assert np.isfinite(values_in(given)).all()
        assert all(move in v["legal"] for v, move in zip(some, moves_in(given), strict=False))


EARLY = view_with("2c 5h 6s", "8c 9d 10h 10s")
FIFTH_DEAL = view_with(
    "1d 5c 10c",
    "1c 3s 4s 5d 6c 8s 9h",
    piles=("1h 2d 2h 2s 2c 5h 6d 6h 6s 8d 8h 9s 9c 10d 10s", "3h 3c 4d 4h 7h 7c"),
    deck_size=6,
)


def clocked(exported, budget, view=EARLY):
    """By a clock that gains a millisecond each time that it is read."""
    return node(SCRIPTS / "clockwork.mjs", exported, json.dumps(budget), stdin=view)


@pytest.mark.parametrize("view", [EARLY, FIFTH_DEAL], ids=["rollouts", "fifth deal"])
@pytest.mark.parametrize(("budget", "took"), [({}, 1000), ({"milliseconds": 40}, 40)])
def test_expert_keeps_to_its_time_and_lets_other_work_through(budget, took, view, exported):
    timed = clocked(exported, budget, view)
    assert took <= timed["took"] <= took + 5
    assert timed["longest_wait"] <= 16


def test_expert_keeps_to_its_worlds(exported):
    """The clock is read once for each world that is weighed, and for each of three playouts."""
    assert 30 * 5 <= clocked(exported, {"worlds": 30, "milliseconds": 900})["took"] <= 30 * 6
