"""Batches from positions, their copies and playouts, and the search that is built on them."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from positions_by_hand import position_with, view_with
from random_play import played

from shkobba_agents import load_agent
from shkobba_env import BatchEnv, Game, Rules, ShkobbaError, action_of
from shkobba_eval import duel

EXAMPLE = Path(__file__).parents[3] / "examples" / "flat_monte_carlo.py"
NINE_DIAMONDS = "1d 2d 3d 4d 5d 6d 7d 8d 9d"
MIXED = [Rules(), Rules(players=4, target=21), Rules(cut=False, win_by=2)]


def positions(batch):
    return [batch.game(row).position() for row in range(batch.num_games)]


def mixed_batch(**settings):
    return BatchEnv.from_positions([played(5, each).position() for each in MIXED], 0, **settings)


def test_a_batch_stands_at_its_positions_each_under_its_own_rules():
    batch = mixed_batch()
    step = batch.current()
    assert positions(batch) == [played(5, rules).position() for rules in MIXED]
    assert step.seat.tolist() == [0, 0, 1]
    assert not step.done.any()
    assert not step.reward.any()
    batch.reset(starters=1)
    assert [batch.game(row).rules for row in range(3)] == MIXED
    with pytest.raises(ShkobbaError, match="from 0 to 10"):
        batch.copy([1, 0]).reset(scores=(15, 0))


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [(None, [0, 1, 2]), ([2, 0, 2], [2, 0, 2]), (slice(1, 3), [1, 2]), ([False, True, False], [1])],
)
def test_a_copy_has_these_games_and_plays_on_by_itself(rows, wanted):
    batch = mixed_batch()
    before, twin = positions(batch), batch.copy(rows)
    assert positions(twin) == [before[row] for row in wanted]
    assert twin.rules == MIXED[wanted[0]]
    margins = twin.play_out("greedy")
    assert positions(batch) == before
    assert np.array_equal(margins, batch.play_out("greedy")[wanted])


@pytest.mark.parametrize("episode", ["round", "match"])
def test_a_playout_is_each_round_played_to_its_end(episode):
    batch, greedy = mixed_batch(episode=episode), load_agent("greedy")
    stepped = [batch.copy([row]) for row in range(3)]
    games = [batch.game(row) for row in range(3)]
    margins = batch.play_out(greedy)
    for game, twin, margin, position in zip(games, stepped, margins, positions(batch), strict=True):
        while not game.rounds:
            game.play(move := greedy.choose(game.view(game.turn)))
            twin.step([action_of(move)])
        first, second = game.rounds[0].points
        assert margin.tolist() == [first - second, second - first]
        assert [position] == positions(twin)
    batch.step(greedy.act(batch.views()))


@pytest.mark.parametrize("episode", ["round", "match"])
@pytest.mark.parametrize("rules", [Rules(), Rules(cut=False)])
def test_a_round_that_the_step_ended_is_not_played_again(rules, episode):
    tenth = position_with("10h 2c", "10d 3s", piles=(NINE_DIAMONDS, None), rules=rules)
    last = position_with("7h", "3s 4h", others=[""], deck_size=0, turn=1, rules=rules)
    game = Game.from_position(last)
    game.play("7h:3s+4h")
    margin = game.rounds[0].points[0] - game.rounds[0].points[1]

    batch = BatchEnv.from_positions([tenth, last, tenth], seed=0, episode=episode)
    batch.step([action_of(move) for move in ("10h:10d", "7h:3s+4h", "2c")])
    opened = positions(batch)
    assert batch.copy([1, 0]).play_out()[:, 0].tolist() == [margin, 10]
    assert batch.play_out()[:2, 0].tolist() == [10, margin]
    assert positions(batch)[:2] == opened[:2]
    assert positions(batch)[2] != opened[2]
    batch.play_out()
    assert positions(batch)[0] != opened[0]


@pytest.mark.parametrize("episode", ["round", "match"])
def test_a_playout_after_several_steps_gives_the_round_that_the_search_began_in(episode):
    tenth = position_with("10h 2c", "10d 3s", piles=(NINE_DIAMONDS, None))
    batch = BatchEnv.from_positions([tenth] * 20, seed=0, episode=episode)
    step = batch.step([action_of("10h:10d")] * 20)
    for _ in range(3):
        step = batch.step(step.random_actions(np.random.default_rng(0)))
    assert batch.copy().play_out().tolist() == batch.play_out().tolist() == [[10, -10]] * 20


def test_a_batch_that_was_reset_plays_out_the_rounds_in_progress():
    batch = BatchEnv(20, seed=0)
    step = batch.reset()
    for _ in range(37 + 36):
        step = batch.step(step.random_actions(np.random.default_rng(0)))
    margins = batch.copy().play_out()
    assert (margins == batch.step(step.random_actions(np.random.default_rng(0))).reward).all()


def test_a_cut_is_not_taken_for_a_rounds_end():
    batch = BatchEnv(50, seed=0)
    batch.reset()
    batch.step([action_of("keep")] * 50)
    assert batch.play_out().any()


def test_random_playouts_follow_from_the_seed_and_differ_between_rows():
    def margins(seed):
        return BatchEnv.from_positions([played(5).position()] * 20, seed).play_out()[:, 0].tolist()

    assert margins(0) == margins(0) != margins(1)
    assert len(set(margins(0))) > 3


def test_an_agent_that_breaks_the_rules_leaves_the_games_as_they_were():
    class Tiring:
        moves = 0

        def choose(self, view):
            self.moves += 1
            return view["legal"][0] if self.moves < 9 else "keep"

    batch = mixed_batch()
    before = positions(batch)
    with pytest.raises(ShkobbaError, match='"Tiring" made an illegal move: keep cannot be'):
        batch.play_out(Tiring())
    assert positions(batch) == before


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: BatchEnv.from_positions([]), "at least one position"),
        (lambda: BatchEnv.from_positions(3), "a list of positions"),
        (lambda: BatchEnv.from_positions([Game().position(), {}]), 'position 1: "hands", '),
        (lambda: BatchEnv.from_positions([played(1000).position()]), "has won in position 0"),
        (lambda: mixed_batch().copy([3]), "rows must be whole numbers from 0 to 2"),
        (lambda: mixed_batch().copy([0.5]), "rows must be"),
        (lambda: mixed_batch().copy([]), "the number of games"),
        (lambda: mixed_batch().play_out(3), "an agent is a spec"),
        (lambda: mixed_batch().play_out("gredy"), 'Did you mean "greedy"'),
        (lambda: BatchEnv(2).current(), "call reset"),
    ],
)
def test_a_bad_argument_is_refused(attempt, reason):
    with pytest.raises(ShkobbaError, match=reason):
        attempt()


def test_the_example_takes_a_tenth_diamond_though_that_ends_the_round():
    agent = runpy.run_path(EXAMPLE)["FlatMonteCarlo"](worlds=32, seed=0)
    view = view_with("10h 3c", "10d 3s", piles=(NINE_DIAMONDS, None))
    assert agent.choose(view) == "10h:10d"


@pytest.mark.slow
def test_the_example_beats_random_play():
    example = load_agent(f"py:{EXAMPLE}:FlatMonteCarlo:worlds=16", seed=0)
    assert duel(example, load_agent("random"), rounds=80, seed=0).margin.low > 0
