"""The game as OpenSpiel's users get it."""

import pickle
import random
from collections import Counter
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from plain_rules import CARDS
from positions_by_hand import view_with
from random_play import EVERY_OPTION, played, rules_id
from scipy.stats import chisquare

from shkobba_agents import load_agent
from shkobba_env import Game, Rules, ShkobbaError, action_name, action_of, observe
from shkobba_eval import duel

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import rl_environment  # noqa: E402
from open_spiel.python.algorithms import tabular_qlearner  # noqa: E402

from shkobba_env.openspiel import state_from_view  # noqa: E402

EXAMPLE = Path(__file__).parents[2] / "examples" / "openspiel_ismcts.py"


def dealt(deck, *moves, **rules):
    """The state after a shuffle that begins with these cards, and these moves."""
    state = pyspiel.load_game("python_shkobba", rules).new_initial_state()
    for card in deck + [card for card in CARDS if card not in deck]:
        state.apply_action(CARDS.index(card))
    for move in moves:
        state.apply_action(action_of(move))
    return state


def known_to(state, player):
    return (
        state.information_state_string(player),
        state.information_state_tensor(player),
        state.observation_string(player),
        state.observation_tensor(player),
    )


@pytest.mark.parametrize("name", ["python_shkobba", "python_shkobba(players=4,cut=False)"])
def test_openspiels_own_check_passes(name):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("rules", EVERY_OPTION[::5], ids=rules_id)
def test_a_round_is_the_one_that_game_plays_from_the_same_shuffle(rules):
    game, chance = Game(rules, seed=0), random.Random(0)
    state = dealt(Game(seed=0).position()["deck"], **vars(rules))
    while not game.rounds:
        observations, masks = observe(game.view(game.turn))
        assert state.current_player() == game.turn
        assert state.legal_actions() == np.flatnonzero(masks[0]).tolist()
        assert state.observation_tensor() == observations[0].tolist()
        assert state.returns() == [0] * rules.players
        action = chance.choice(state.legal_actions())
        assert state.action_to_string(action) == action_name(action)
        state.apply_action(action)
        game.play_action(action)
    first, second = game.rounds[0].points
    assert state.is_terminal()
    assert state.returns() == [first - second, second - first] * (rules.players // 2)


@pytest.mark.parametrize("rules", EVERY_OPTION[::5], ids=rules_id)
@pytest.mark.parametrize("cut", ["keep", "throw"])
def test_a_resampled_state_looks_the_same_and_follows_from_its_history(rules, cut):
    chance, differed = random.Random(0), 0
    state = pyspiel.load_game("python_shkobba", vars(rules)).new_initial_state()
    while True:
        if state.move_number() in (9, 40, 41, 43, 48, 60, 74) or state.is_terminal():
            player = chance.randrange(rules.players)
            other = state.resample_from_infostate(player, chance.random)
            assert known_to(other, player) == known_to(state, player)
            assert other.move_number() == state.move_number()
            replayed = state.get_game().new_initial_state()
            for action in other.history():
                replayed.apply_action(action)
            assert str(replayed) == str(other)
            differed += str(other) != str(state)
        if state.is_terminal():
            break
        legal = state.legal_actions()
        state.apply_action(action_of(cut) if action_of(cut) in legal else chance.choice(legal))
    assert differed >= 5


def test_nothing_that_a_seat_gets_depends_on_the_cards_that_it_has_not_seen():
    own, table = ["1d", "2h", "3s"], ["4d", "4h", "4s", "4c"]
    first = dealt(["9c", "10h", "6d", *own, *table], "keep", "9c", cut_shown=False)
    second = dealt(["7d", "9c", "8s", *own, *table, "10c"], "keep", "9c", cut_shown=False)
    assert known_to(first, 1) == known_to(second, 1)
    assert known_to(first, 0) != known_to(second, 0)
    worlds = [state.resample_from_infostate(1, lambda: 0.5) for state in (first, second)]
    assert worlds[0].history() == worlds[1].history()


def test_resampled_hands_are_uniform_among_those_that_the_actions_allow():
    """Action 9x plays 9h or 9s before 9c, so the seat that played 9c held neither."""
    deck = ["9c", "10h", "6d", "1d", "2h", "3s", "4d", "4h", "4s", "4c"]
    state, chance, held = dealt(deck, "keep", "9c", cut_shown=False), random.Random(0), Counter()
    for _ in range(200):
        hand = state.resample_from_infostate(1, chance.random).history()[:3]
        held.update(CARDS[card] for card in hand if CARDS[card] != "9c")
    assert set(held) == set(CARDS) - {"9c", "9h", "9s", *deck[3:]}
    assert chisquare(list(held.values())).pvalue > 0.001


def test_an_information_state_recalls_what_an_observation_forgets():
    deck = ["1h", "2h", "3h", "1s", "2s", "3s", "9d", "9h", "10d", "10h"]
    first = dealt(deck, "keep", "2h", "2s:2h", "1h", "1s:1h", "3h", "3s:3h")
    second = dealt(deck, "keep", "1h", "1s:1h", "2h", "2s:2h", "3h", "3s:3h")
    same = [
        one == other for one, other in zip(known_to(first, 0), known_to(second, 0), strict=True)
    ]
    assert same == [False, False, True, True]


def test_a_state_from_a_view_keeps_the_view_though_it_has_no_history():
    view = view_with("2h 7d", "3s 4h", scores=(3, 8), turn=1, rules=Rules(win_by=2))
    state = state_from_view(view, seed=0)
    other = state.resample_from_infostate(1, random.Random(0).random)
    assert state.observation_tensor() == observe(view)[0][0].tolist()
    assert state.legal_actions() == [action_of("2h"), action_of("7d:3s+4h")]
    assert known_to(other, 1) == known_to(state.clone(), 1)
    assert str(other) != str(state)
    assert state.get_game().get_parameters()["win_by"] == 2


def test_a_game_and_a_state_can_be_copied_and_pickled():
    state = dealt([], "keep", players=4)
    for duplicate in (deepcopy, lambda each: pickle.loads(pickle.dumps(each))):
        assert str(duplicate(state)) == str(state)
        assert duplicate(state.get_game()).new_initial_state().num_players() == 4


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: dealt([], players=3), "must be 2 or 4"),
        (lambda: dealt(["7d", "7d"]), "outcome 24 is not a card that is still to come"),
        (lambda: dealt([], "7d"), "keep or throw"),
        (lambda: dealt([]).resample_from_infostate(2, random.random), "a player must be"),
        (lambda: state_from_view(played(1000).view(0)), "nothing is left to play"),
    ],
)
def test_a_bad_argument_is_refused(attempt, reason):
    with pytest.raises(ShkobbaError, match=reason):
        attempt()


def test_openspiels_q_learner_learns_from_each_rounds_margin():
    env = rl_environment.Environment(
        "python_shkobba", observation_type=rl_environment.ObservationType.OBSERVATION
    )
    learners = [
        tabular_qlearner.QLearner(seat, env.action_spec()["num_actions"]) for seat in (0, 1)
    ]
    for _ in range(3):
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.observations["current_player"]].step(step).action])
        for learner, margin in zip(learners, step.rewards, strict=True):
            learner.step(step)
            assert learner.loss == margin  # Its last action was new to it, and so was worth 0.


@pytest.mark.slow
def test_the_example_seats_openspiels_search():
    bot = load_agent(f"py:{EXAMPLE}:Ismcts:simulations=20", seed=0)
    view = view_with("10h 3c", "10d 9s", piles=("1d 2d 3d 4d 5d 6d 7d 8d 9d", None))
    assert str(bot.choose(view)) == "10h:10d"
    quick = load_agent(f"py:{EXAMPLE}:Ismcts:simulations=3", seed=0)
    assert duel(quick, load_agent("greedy"), rounds=2, rules=Rules(players=4)).games == 2
