"""`hard` and `expert` take prizes, and stay sound when the match is nearly over."""

import json
from pathlib import Path

import numpy as np
import pytest
from positions_by_hand import tenth_diamond, view_with

from benchmarks.levels import match_points, passed_up, play_rounds
from shkobba_agents import load_agent, rate_moves
from shkobba_agents.bot import Bot, build
from shkobba_agents.candidates import states_of, take
from shkobba_agents.loading.stored import load_models
from shkobba_agents.models.model import Model
from shkobba_agents.paths import SHIPPED
from shkobba_agents.search.solver import in_last_deal
from shkobba_env import Move, Rules

MATCH_POINT = json.loads((Path(__file__).parents[2] / "data" / "match-point.json").read_text())
OLD = "hard:release=1"


@pytest.fixture(scope="module", params=[Rules(), Rules(win_by=2), Rules(4)], ids=str)
def leading(request):
    """Turns of a side that is one to three points from the target, and five or more ahead."""
    scores = np.random.default_rng(0).integers([8, 0], [11, 4], (400, 2))
    return play_rounds([load_agent("counter", 0)] * 2, request.param, scores, len(scores))[1]


@pytest.mark.parametrize("spec", ["hard", "expert:worlds=16"])
def test_a_shkobba_that_all_but_wins_is_played_and_valued_highest(spec):
    first, second = rate_moves(load_agent(spec, 0), MATCH_POINT)
    assert (str(first.move), first.probability) == ("8c:8h", 1)
    assert first.value > second.value


@pytest.mark.parametrize(("spec", "is_sound"), [("hard", 1), ("expert:worlds=2", 1), (OLD, 0)])
def test_no_value_is_more_than_a_won_match_pays(leading, spec, is_sound):
    views = take(leading, np.flatnonzero(~in_last_deal(leading))[::8])
    candidates, _, values = load_agent(spec, 0).assess(views)
    odds = load_models(SHIPPED)[views["state"]["rules"]["players"][0]].odds()
    before, point_value = (each[candidates.turns] for each in odds.stakes(states_of(views)))
    assert ((before + values * point_value).max() <= 1 + 1e-5) == is_sound


@pytest.mark.parametrize(("spec", "is_sound"), [("hard", 1), ("expert:worlds=2", 1), (OLD, 0)])
def test_a_side_far_ahead_takes_the_point_that_reaches_the_target(leading, spec, is_sound):
    states = states_of(leading)
    candidates = load_agent("greedy").assess(leading).candidates
    reaches = match_points(states, candidates)
    turns = np.flatnonzero(candidates.total(reaches.astype(int)))
    chances, rows = candidates.of_turns(turns)
    taken = reaches[rows][chances.rows_of_actions(load_agent(spec, 0).act(take(leading, turns)))]
    assert len(taken) > 100
    assert (taken.mean() > 0.99) == is_sound


@pytest.mark.parametrize("scores", [(10, 0), (0, 10)])
def test_a_decided_match_is_played_for_the_points(scores):
    for_the_round = load_agent("hard:goal=round")
    views = play_rounds([for_the_round] * 2, Rules(), scores, 150)[1]
    candidates, _, values = for_the_round.assess(views)

    def margin_lost(spec):
        played = [candidates.rows_of_actions(each.act(views)) for each in (for_the_round, spec)]
        return (values[played[0]] - values[played[1]]).sum() / 150

    assert margin_lost(load_agent("hard")) < 0.07 < margin_lost(load_agent(OLD))


def test_hard_passes_up_fewer_prizes_and_the_solver_gives_nothing_away_for_them():
    hard, plain = load_agent("hard"), load_agent("hard:sensible=false")
    views = play_rounds([plain] * 2, Rules(), (0, 0), 400)[1]
    now, then = (passed_up(agent, views) for agent in (hard, plain))
    assert now["seven of diamonds"].sum() < then["seven of diamonds"].sum()
    assert now["shkobba"].mean() < 0.03
    assert now["diamond twin"].mean() < 0.05

    last = take(views, np.flatnonzero(in_last_deal(views)))
    candidates, probabilities, values = hard.assess(last)
    assert values[candidates.best(probabilities)] == pytest.approx(values[candidates.best(values)])


class Told(Model):
    """It likes the first move best. Its values are given, for the match and for the round."""

    goal = "match"

    def __init__(self, chances, points):
        self.chances, self.points = np.float32(chances), np.float32(points)

    def judge(self, states, candidates, histories=None):
        logits = -np.arange(len(self.points), dtype=np.float32)
        if states["rules"]["target"][0] == 0:
            return self.points, self.points.copy()
        before, point_value = self.odds().stakes(states)
        return logits, (self.chances - before) / point_value


def sensible(model):
    return build(Bot(sensible=True), {2: model, 4: model})


@pytest.mark.parametrize(
    ("scores", "chances", "points", "move"),
    [
        ((10, 9), [0.70, 0.60, 0.68], [0, 0, 0], "9h:9d"),  # The sixth diamond reaches the target,
        ((10, 9), [0.70, 0.60, 0.66], [0, 0, 0], "2c"),  # but here it risks the match.
        ((8, 0), [0.99, 0.98, 0.99], [0, 1, 0], "3c"),  # The points decide,
        ((8, 0), [0.99, 0.90, 0.99], [0, 2, 1], "9h:9d"),  # among the safe moves.
        ((0, 8), [0.02, 0.01, 0.02], [0, 1, 0], "3c"),
        ((5, 5), [0.50, 0.50, 0.50], [0, 1, 0], "2c"),
    ],
)
def test_the_match_rules_moves_out_and_the_points_choose_once_it_is_decided(
    scores, chances, points, move
):
    view = view_with("2c 3c 9h", "9d 10s", piles=("1d 2d 3d 4d 5d", None), scores=scores)
    assert sensible(Told(chances, points)).choose(view) == Move.parse(move)


@pytest.mark.parametrize(("chance", "move"), [(0.98, "8h:8s"), (0.9, "2c")])
def test_a_prize_is_left_where_it_risks_a_decided_match(chance, move):
    agent = sensible(Told([0.99, chance], [0.1, 0]))
    assert agent.choose(view_with("2c 8h", "8s", scores=(7, 0))) == Move.parse(move)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("spec", ["hard", "hard:goal=round", "expert:worlds=2", "hard:strength=0"])
def test_the_tenth_diamond_is_taken_and_valued_highest(spec, players):
    best, *others = rate_moves(load_agent(spec, 0), tenth_diamond(Rules(players)))
    assert str(best.move) == "2h:2d"
    assert best.value >= max(each.value for each in others)
