"""The endgame in OpenSpiel. Its solvers are an outside check of ours."""

import json
import pickle

import numpy as np
import pytest
from plain_rules import CARDS

from shkobba_agents import load_agent, mixture, openspiel_agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_env import Game, ShkobbaError, action_of
from shkobba_env.episodes import Episode
from shkobba_eval import duel, exploit

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import policy  # noqa: E402
from open_spiel.python.algorithms import exploitability  # noqa: E402

from shkobba_env.openspiel import as_policy  # noqa: E402

NAME = "python_shkobba_endgame"
UNSEEN = [f"{value}{suit}" for value in (2, 3, 5, 7) for suit in "hsc"]
TABLE = ["7d", "4h"]
TAKEN = [card for card in CARDS if card not in UNSEEN + TABLE]
SMALL = {
    "scores": [0, 0],
    "shkobbas": [0, 0],
    "starter": 1,
    "turn": 1,
    "last_capturer": 0,
    "table": TABLE,
    "piles": [TAKEN[::2], TAKEN[1::2]],
    "hands": [UNSEEN[:3], UNSEEN[3:6]],
    "deck": UNSEEN[6:],
}
"""Only four kinds of card are unseen, so there are 20 hands."""


@pytest.fixture(scope="module")
def game():
    return pyspiel.load_game(NAME, {"position": json.dumps(SMALL)})


def ours(agent):
    return exploit(agent, method="exact", position=SMALL, workers=1, quiet=True).exploitability.mean


def test_openspiels_own_check_passes_and_a_game_can_be_saved(game):
    for each in (game, pyspiel.load_game(NAME)):
        pyspiel.random_sim_test(each, num_sims=3, serialize=True, verbose=False)
        assert pickle.loads(pickle.dumps(each)).episode == each.episode
    assert pyspiel.load_game(NAME).episode == Episode.of("endgame")
    assert pyspiel.load_game(NAME, {"position": "shipped"}).episode != Episode.of("endgame")


def test_a_seat_knows_its_own_hand_and_the_moves_but_no_plain_suit(game):
    def after(*hands):
        state = game.new_initial_state()
        for hand in hands:
            outcomes = {state.action_to_string(number): number for number in state.legal_actions()}
            state.apply_action(outcomes[hand])
        state.apply_action(action_of("7c:7d"))
        return state

    def known_to(state, seat):
        return state.information_state_string(seat), state.information_state_tensor(seat)

    one, other = after("2x 2x 5x", "3x 5x 7x"), after("2x 2x 5x", "2x 7x 7x")
    assert one.information_state_string(0) == "seat: 0\ndealt: 2x 2x 5x\nmoves: 7x:7d"
    assert known_to(one, 0) == known_to(other, 0)
    assert all(a != b for a, b in zip(known_to(one, 1), known_to(other, 1), strict=True))


@pytest.mark.slow
def test_openspiels_best_response_gives_our_exploitability(game):
    agent = mixture({"hard:release=2,goal=round": 0.7, "greedy": 0.2, "random": 0.1})
    theirs = exploitability.nash_conv(game, as_policy(agent, game)) / 2
    assert theirs > 0.02
    assert ours(agent) == pytest.approx(theirs, abs=1e-5)


@pytest.mark.slow
def test_openspiels_cfr_plus_finds_our_value_and_its_policy_comes_back_whole(game):
    quick = pyspiel.load_game(f"cached_tree(game={game})")
    solver = pyspiel.CFRPlusSolver(quick)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    solved = solver.average_policy()
    left = pyspiel.exploitability(quick, solved)
    value = pyspiel.expected_returns(quick.new_initial_state(), solved, -1, True)[SMALL["starter"]]
    assert left < 1e-3
    exact = FifthDeal(Episode.of("endgame", position=SMALL).opening).value
    assert value == pytest.approx(exact, abs=2 * (left + 1e-4))
    assert ours(openspiel_agent(solved, game)) == pytest.approx(left, abs=1e-5)


def test_a_mixed_policy_keeps_its_chances_both_ways_in_a_whole_round():
    game, spec = pyspiel.load_game("python_shkobba"), "hard:release=2,temperature=50"
    round_ = Game(seed=0)
    round_.play("keep")
    view = round_.view(0)
    chances = load_agent(spec).chances(view)
    assert np.count_nonzero(chances > 0.01) > 1
    assert openspiel_agent(as_policy(spec, game)).chances(view) == pytest.approx(chances)


def test_a_policy_plays_duels_of_its_own_endgame_and_refuses_any_other_game(game):
    agent = openspiel_agent(policy.UniformRandomPolicy(game))
    played = duel(agent, "counter", episode="endgame", position=SMALL, rounds=400, quiet=True)
    assert played.margin.high < 0
    for other in ({"episode": "endgame"}, {}):
        with pytest.raises(ShkobbaError, match="plays only the endgame from its game's position"):
            duel(agent, "counter", rounds=20, quiet=True, **other)
    kuhn = pyspiel.load_game("kuhn_poker")
    with pytest.raises(ShkobbaError, match="expected an OpenSpiel policy of python_shkobba"):
        openspiel_agent(policy.UniformRandomPolicy(kuhn))
    with pytest.raises(ShkobbaError, match="not kuhn_poker"):
        as_policy("greedy", kuhn)
