import multiprocessing
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from positions_by_hand import game_with
from random_play import EVERY_OPTION
from scipy.stats import chisquare

from shkobba_env import (
    NUM_ACTIONS,
    OBSERVATION_SCALE,
    BatchEnv,
    Game,
    IllegalMoveError,
    Rules,
    ShkobbaError,
    action_of,
    observe,
    random_actions,
)
from shkobba_env.formats.positions import view_of

KEEP = 1094


def positions(batch):
    return [batch.game(index).position() for index in range(batch.num_games)]


def legal_actions(step):
    if hasattr(step, "action_mask"):
        return [np.flatnonzero(mask).tolist() for mask in step.action_mask]
    return [part.tolist() for part in np.split(step.legal_actions, step.legal_starts[1:-1])]


@pytest.mark.parametrize("episode", ["match", "round"])
@pytest.mark.parametrize(
    "rules", [Rules(target=5), Rules(players=4, target=3, win_by=2, cut=False)]
)
def test_each_row_plays_as_a_game_does(rules, episode):
    batch = BatchEnv(4, rules, episode, seed=0)
    step, generator, ended = batch.reset(), np.random.default_rng(0), 0
    games = [batch.game(row) for row in range(4)]
    for _ in range(150):
        actions = random_actions(step.action_mask, generator)
        step = batch.step(actions)
        for row, game in enumerate(games):
            game.play_action(actions[row])
            done = game.winner is not None if episode == "match" else bool(game.rounds)
            paid = 0
            if done:
                first, second = game.rounds[0].points
                paid = first - second if episode == "round" else 1 - 2 * game.winner
                game = games[row] = batch.game(row)
                assert (game.scores, game.position()["moves"]) == ((0, 0), [])
                ended += 1
            assert (step.done[row], step.reward[row].tolist()) == (done, [paid, -paid])
            observation, mask = observe(view_of(game.records[0], game.turn))
            assert step.seat[row] == game.turn
            assert (step.observation[row] == observation).all()
            assert (step.action_mask[row] == mask).all()
    assert ended >= 4
    assert (observe(batch.views())[0] == step.observation).all()


@pytest.mark.parametrize("rules", EVERY_OPTION[::5])
@pytest.mark.parametrize(("compact", "threads"), [(True, 1), (True, 2), (True, 9), (False, 3)])
def test_both_forms_give_the_same_games_on_any_number_of_threads(
    rules, compact, threads, monkeypatch
):
    monkeypatch.setattr("shkobba_env.envs.steps._RECALLS_A_THREAD", 1)
    settings = {"rules": rules, "episode": "match", "seed": 0, "scores": "random"}
    usual, other = (
        BatchEnv(7, **settings),
        BatchEnv(7, **settings, compact=compact, threads=threads),
    )
    generators = [np.random.default_rng(0) for _ in range(2)]
    wanted, step, ended = usual.reset(), other.reset(), 0
    for _ in range(120):
        assert step.observation.dtype == (np.uint8 if compact else np.float32)
        observation = step.observation * (OBSERVATION_SCALE if compact else 1)
        assert data_equivalence((observation, *step[-3:]), (wanted[0], *wanted[-3:]), exact=True)
        assert legal_actions(step) == legal_actions(wanted)
        wanted = usual.step(wanted.random_actions(generators[0]))
        step = other.step(step.random_actions(generators[1]))
        ended += step.done.sum()
    assert ended


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_forked_process_has_threads_of_its_own():
    batch = BatchEnv(4, seed=0, threads=2)
    batch.reset()
    child = multiprocessing.get_context("fork").Process(target=batch.reset, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_batch_that_cannot_fit_in_memory_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr("shkobba_env.machine._machine_memory", lambda: 3e9)
    with pytest.raises(ShkobbaError, match=r"4,194,304 games needs about 25\.2 GB"):
        BatchEnv(2**22)
    with pytest.raises(ShkobbaError, match="GB of memory"):
        BatchEnv.from_views(Game().view(0), worlds=2**22, compact=True)
    with pytest.raises(ShkobbaError, match="GB of memory"):
        BatchEnv.from_views(Game().view(0)).copy(np.zeros(10**6, dtype=int))
    with pytest.raises(ShkobbaError, match="GB of memory"):
        gymnasium.make_vec("Shkobba-v0", 10**6)


def test_deals_depend_on_neither_the_moves_nor_the_size_of_the_batch():
    def third_decks(size, seed):
        batch = BatchEnv(size, Rules(ten_diamonds_wins=False), seed=0)
        step, generator = batch.reset(), np.random.default_rng(seed)
        for _ in range(2 * 37):
            step = batch.step(random_actions(step.action_mask, generator))
        return [tuple(position["deck"]) for position in positions(batch)]

    assert third_decks(3, seed=1) == third_decks(8, seed=2)[:3]
    assert len(set(third_decks(8, seed=1))) == 8


def test_arrays_belong_to_the_caller():
    batch = BatchEnv(8, seed=0)
    step, handed = batch.reset(), []
    for _ in range(40):
        handed.append((step, deepcopy(step)))
        step = batch.step(step.action_mask.argmax(axis=1))
    batch.reset()
    assert all(data_equivalence(kept, copy, exact=True) for kept, copy in handed)


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ([KEEP, KEEP, 0], r"action 0 \(1d\) is not legal in game 2: .*keep or throw"),
        ([KEEP, -1, KEEP], "there is no action -1 in game 1"),
        ([KEEP, KEEP, NUM_ACTIONS], "there is no action 1096 in game 2"),
        ([KEEP, KEEP, KEEP + 2**32], "there is no action"),
        (np.array([KEEP, KEEP, 2**64 - 1], dtype=np.uint64), "there is no action"),
        ([KEEP, KEEP, 10**30], "expected 3 whole numbers"),
        ([KEEP, KEEP], "expected 3 whole numbers"),
        ([[KEEP]] * 3, "expected 3 whole numbers"),
        ([KEEP, [KEEP], KEEP], "expected one action a game"),
        ([1094.0] * 3, "expected 3 whole numbers"),
        (KEEP, "expected 3 whole numbers"),
        (None, "expected 3 whole numbers"),
    ],
)
@pytest.mark.parametrize("settings", [{}, {"compact": True, "threads": 2}])
def test_one_illegal_action_leaves_all_the_games(actions, reason, settings, monkeypatch):
    monkeypatch.setattr("shkobba_env.envs.steps._RECALLS_A_THREAD", 1)
    batch = BatchEnv(3, seed=0, **settings)
    batch.reset()
    before = positions(batch)
    with pytest.raises(IllegalMoveError, match=reason):
        batch.step(actions)
    assert positions(batch) == before


def test_actions_may_be_any_integers_with_any_stride():
    batch = BatchEnv(2, seed=0)
    batch.reset()
    batch.step(np.array([KEEP, 0, KEEP + 1, 0], dtype=np.int16)[::2])
    assert [position["cut"]["choice"] for position in positions(batch)] == ["keep", "throw"]


def test_starting_scores_and_starters_hold_for_every_episode():
    batch = BatchEnv(2, Rules(players=4), seed=0, scores=[(10, 3), (0, 7)], starters=3)
    step = batch.reset()
    for _ in range(37):
        step = batch.step(step.action_mask.argmax(axis=1))
    assert step.done.all()
    assert [position["scores"] for position in positions(batch)] == [[10, 3], [0, 7]]
    assert step.seat.tolist() == [3, 3]
    assert batch.reset(starters=[1, 2]).seat.tolist() == [1, 2]
    assert batch.game(0).scores == (10, 3)


def test_starting_scores_and_starters_can_be_sampled():
    batch = BatchEnv(200, Rules(players=4, target=3), seed=0, scores="random", starters="random")
    assert set(batch.reset().seat.tolist()) == {0, 1, 2, 3}
    scores = {batch.game(row).scores for row in range(200)}
    assert scores == {(first, second) for first in range(3) for second in range(3)}


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: BatchEnv(0), "the number of games"),
        (lambda: BatchEnv(10**12), "the number of games"),
        (lambda: BatchEnv(2, threads=0), "threads must be"),
        (lambda: BatchEnv(2, compact="no"), "compact must be"),
        (lambda: BatchEnv(2, episode="deal"), "episode"),
        (lambda: BatchEnv(2, scores=(11, 0)), "scores must be"),
        (lambda: BatchEnv(2, scores=(-1, 0)), "scores must be"),
        (lambda: BatchEnv(2, starters=2), "starters must be"),
        (lambda: BatchEnv(2, starters=[0, 1, 0]), "starters must be"),
        (lambda: BatchEnv(2).step([KEEP, KEEP]), "call reset"),
        (lambda: BatchEnv(2).game(2), "a game's index"),
        (lambda: random_actions(np.ones((2, 5)), np.random.default_rng(0)), "expected masks"),
    ],
)
def test_a_bad_argument_is_refused(attempt, reason):
    with pytest.raises(ShkobbaError, match=reason):
        attempt()


@pytest.mark.parametrize("dtype", [np.int8, np.bool_, np.float32])
def test_random_actions_are_legal_and_uniform(dtype):
    legal = [0, 63, 64, 500, NUM_ACTIONS - 64, 1087, 1088, NUM_ACTIONS - 1]
    masks = np.zeros((2000, NUM_ACTIONS), dtype=dtype)
    masks[:, legal] = 1
    drawn, counts = np.unique(random_actions(masks, np.random.default_rng(0)), return_counts=True)
    assert drawn.tolist() == legal
    assert chisquare(counts).pvalue > 0.001


def test_random_actions_find_a_lone_action_anywhere():
    masks = np.eye(NUM_ACTIONS + 1, NUM_ACTIONS, dtype=np.int8)  # The last row is empty.
    assert random_actions(masks, np.random.default_rng(0)).tolist() == [*range(NUM_ACTIONS), 0]


@pytest.mark.parametrize("compact", [False, True])
def test_every_action_of_a_crowded_turn_can_be_played(compact):
    """Such a turn has more legal actions than a batch remembers from one step to the next."""
    crowded = game_with("9h 10d 10h", "1d 1h 2d 2h 3d 3h 4s 5s", others="1c 2c 3c")
    actions = np.flatnonzero(observe(crowded.view(0))[1][0]).tolist()
    batch = BatchEnv.from_positions([crowded.position()] * len(actions), compact=compact)
    assert legal_actions(batch.current()) == [actions] * len(actions)
    batch.step(actions)
    assert [action_of(position["moves"][-1]) for position in positions(batch)] == actions
    assert len(actions) > 20


def test_an_action_of_an_earlier_turn_is_illegal():
    batch = BatchEnv(2, seed=0)
    step = batch.reset()
    for _ in range(37):
        earlier = step.action_mask.argmax(axis=1)
        step = batch.step(earlier)
    with pytest.raises(IllegalMoveError, match="keep or throw"):
        batch.step(earlier)
    earlier = batch.step([KEEP, KEEP]).action_mask.argmax(axis=1)
    batch.reset()
    with pytest.raises(IllegalMoveError, match="keep or throw"):
        batch.step(earlier)
