"""The endgame is one game in every environment: six moves, paid by the exact last deal."""

import gymnasium
import numpy as np
import pytest

import shkobba_env
from shkobba_agents import load_agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.strategies import value_of
from shkobba_env import BatchEnv, Game, Rules, ShkobbaError
from shkobba_env.episodes import Episode

ENDGAME = Episode.of("endgame")
ID = "Shkobba-v0"


@pytest.fixture(scope="module")
def greedy_margin():
    """What greedy wins in seat 0 against itself, by the solved tree."""
    deal = FifthDeal(ENDGAME.opening)
    strategy = deal.strategy_of(load_agent("greedy"))
    return value_of(deal.tree, strategy, strategy)


@pytest.mark.parametrize("compact", [False, True])
def test_a_batch_pays_after_six_moves_what_the_solved_tree_says(greedy_margin, compact):
    batch, greedy = BatchEnv(4000, episode="endgame", seed=0, compact=compact), load_agent("greedy")
    first = batch.reset().observation.copy()
    played_out = batch.copy().play_out("greedy")
    steps = [batch.step(greedy.act(batch.views())) for _ in range(6)]
    assert [step.done.all() for step in steps] == [False] * 5 + [True]
    assert not any(step.reward.any() for step in steps[:5])
    paid = steps[-1].reward[:, 0]
    assert paid.mean() == pytest.approx(greedy_margin, abs=4 * paid.std() / np.sqrt(len(paid)))
    assert np.array_equal(played_out, steps[-1].reward)
    assert np.array_equal(batch.play_out(), steps[-1].reward)
    assert batch.game(0).position()["table"] == ENDGAME.position["table"]
    assert not np.array_equal(steps[-1].observation, first)


@pytest.mark.parametrize("seed", range(4))
def test_every_environment_pays_the_same_for_the_same_cards(seed):
    greedy = load_agent("greedy")
    paid = BatchEnv(1, episode="endgame", seed=seed)
    paid.reset()
    expected = paid.play_out(greedy)[0, 1]

    aec = shkobba_env.env(episode="endgame")
    aec.reset(seed=seed)
    for _ in range(6):
        aec.step(shkobba_env.action_of(greedy.choose(aec.game.view(aec.game.turn))))
    assert aec.terminations["player_1"]
    assert aec.rewards == {"player_0": -expected, "player_1": expected}

    settings = {"episode": "endgame", "opponent": "greedy", "seat": 1}
    single, vector = gymnasium.make(ID, **settings), gymnasium.make_vec(ID, 1, **settings)
    single.reset(seed=seed)
    vector.reset(seed=seed)
    for _ in range(3):
        action = shkobba_env.action_of(greedy.choose(single.game.view(1)))
        alone, among_many = single.step(action), vector.step([action])
    assert alone[1:3] == (expected, True) == (among_many[1][0], among_many[2][0])
    assert np.array_equal(alone[0], among_many[0][0])
    again = vector.step([0])[0][0]
    assert again[shkobba_env.OBSERVATION_SLICES["deck_size"]] == np.float32(6 / 40)


def test_worlds_of_a_view_in_the_fifth_deal_are_played_out_to_its_end():
    game = Game.from_position(ENDGAME.position)
    for _ in range(5):
        game.play(game.legal_moves()[0])
    worlds = BatchEnv.from_views(game.view(game.turn), worlds=8, seed=0, episode="endgame")
    assert len(set(worlds.play_out("greedy")[:, 0])) == 1  # The last deal's luck is averaged out.


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: BatchEnv(1, Rules(players=4), "endgame"), "the position has other rules"),
        (lambda: Episode.of("endgame", position=Game().position()), "start of the fifth deal"),
        (lambda: Episode.of("endgame", position="missing.json"), "cannot read missing.json"),
        (lambda: BatchEnv.from_views(Game().view(0), episode="endgame"), "only go on from"),
        (
            lambda: shkobba_env.env(episode="endgame").reset(0, {"position": Game().position()}),
            "only go on from the fifth deal",
        ),
    ],
)
def test_what_is_no_endgame_is_refused(make, message):
    with pytest.raises(ShkobbaError, match=message):
        make()


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_the_last_observation_and_frame_of_a_round_show_its_end_and_not_the_next_round(mode):
    parts = shkobba_env.OBSERVATION_SLICES
    single = gymnasium.make(ID, episode="round", render_mode=mode)
    vector = gymnasium.make_vec(ID, 1, episode="round", render_mode=mode)
    aec = shkobba_env.env(episode="round", render_mode=mode)
    for env in (single, vector, aec):
        env.reset(seed=0)
    terminated = False
    while not terminated:
        action = single.action_masks().argmax()
        observation, _, terminated, _, _ = single.step(action)
        among_many = vector.step([action])[0][0]
    while not aec.terminations["player_0"]:
        aec.step(aec.last()[0]["action_mask"].argmax())
    for last in (observation, among_many, aec.observe("player_0")["observation"]):
        assert last[parts["own_pile"]].sum() + last[parts["other_pile"]].sum() == 40
    assert np.array_equal(single.render(), vector.render()[0])
    assert mode != "ansi" or ("Round 1" in single.render() and "Round 1" in aec.render())
