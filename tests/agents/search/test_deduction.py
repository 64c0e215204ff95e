"""The last deal of four players: the quick search, the listed worlds, and what moves give away."""

from itertools import combinations

import numpy as np
import pytest
from positions_by_hand import game_with
from random_play import EVERY_OPTION, rules_id
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.search.alphabeta import WHOLE_DEAL, new_stack, value_of_move
from shkobba_agents.search.rules_of_thumb import simple_move
from shkobba_agents.search.solver import LAST_DEALS, Solver, _solve, values_before_last_deal
from shkobba_agents.wrappers.handicaps import without_history
from shkobba_env import Move, Rules
from shkobba_env.engine.cards import DIAMONDS, cards_in
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.views import views_to_move
from shkobba_env.outcomes import MARGINS
from shkobba_env.stepping import play_moves
from shkobba_eval.yardsticks.playouts import moves_of


@kernel
def by_the_engine(state, move, payoffs, stack):
    return value_of_move(state, move, WHOLE_DEAL, 10**9, payoffs, stack)


def with_every_card_known(states, payoffs=MARGINS):
    """The mover's value of each move, by the quick search."""
    candidates, turns = list_candidates(states), len(states)
    values, tables = np.zeros(len(candidates.moves)), np.tile(payoffs, (turns, 1, 1))
    _solve(np.arange(turns + 1), states, np.ones(turns, "f4"), *candidates, tables, values)
    return candidates, values


def true_states(games):
    return states_of(np.concatenate([game.records for game in games], dtype=games[0].records.dtype))


@pytest.mark.parametrize("rules", [r for r in EVERY_OPTION if r.players == 4], ids=rules_id)
def test_the_quick_search_equals_the_engines(rules):
    states = true_states(games_in_play(rules, 72, range(24 + rules.cut, 36)))
    states["piles"][::3, 0] |= states["piles"][::3, 1] & DIAMONDS  # Ten diamonds come near,
    states["piles"][::3, 1] &= ~DIAMONDS
    returned = states["piles"][::4, 1] & 0xFF  # and tables have values twice.
    states["piles"][::4, 1] ^= returned
    states["table"][::4] |= returned
    for name in ("starter", "turn"):
        states[name] = (states[name] + np.arange(len(states))) % 4
    states["hands"] = [np.roll(hands, row) for row, hands in enumerate(states["hands"])]
    states = take(states, np.flatnonzero(states["piles"][:, 0] & DIAMONDS != DIAMONDS))

    payoffs = np.random.default_rng(0).normal(size=MARGINS.shape).astype(np.float32)
    candidates, values = with_every_card_known(states, payoffs)
    wanted = [
        (-1) ** int(states[turn]["turn"]) * by_the_engine(states[turn], move, payoffs, new_stack())
        for turn, move in zip(candidates.turns, candidates.moves, strict=True)
    ]
    assert len(wanted) > 80
    assert values.tolist() == pytest.approx(wanted)


@kernel
def simple_moves(states, moves):
    for row in range(len(states)):
        moves[row] = simple_move(states[row])


def after_simple_replies(states):
    """The mover's value of each move, if the other three seats then make their simple moves."""
    candidates = list_candidates(states)
    rows, moves = np.arange(len(candidates.moves)), candidates.moves.copy()
    games = new_games(Rules(4), np.zeros(len(rows), dtype=np.uint64))
    games["state"] = take(states, candidates.turns)
    for _ in range(4):
        play_moves(games, rows, moves, whole_match=False)
        simple_moves(states_of(games), moves)
    later, values = with_every_card_known(states_of(games))
    return values[later.best(values.astype("f4"))]


@pytest.mark.parametrize(
    ("hand", "table", "others", "wanted"),
    [
        ("5c 9h", "5d 10s 9c", ["1s 2s", "3s 4s", "6s 8s"], "5c:5d"),  # A diamond is worth more.
        ("5c 2h", "5d 9c", ["1s 10h", "3s 4s", "6s 8s"], "5c:5d"),
        ("5c 2h", "5d 9c", ["9s 9h", "3s 4s", "6s 8s"], "2h"),  # Two nines could sweep the rest.
    ],
)
def test_a_simple_move_takes_the_most_unless_that_offers_more(hand, table, others, wanted):
    late = {"deck_size": 0, "rules": Rules(4), "piles": (None, "1d")}
    moves = np.zeros(1, dtype=np.int64)
    simple_moves(true_states([game_with(hand, table, others=others, **late)]), moves)
    assert str(Move.from_code(int(moves[0]))) == wanted


def test_with_no_moves_to_go_by_a_value_is_the_mean_over_every_deal():
    games = games_in_play(Rules(4), 5, [29])  # Each seat has two cards, and seat 0 is to move.
    views = without_history(views_of(games))
    found = Solver(worlds=90, deduction=100).assess(views).values
    wanted = []
    for state in true_states(games):
        unseen = {1 << card for card in cards_in(state["hands"][1:].sum())}
        deals = [
            (sum(first), sum(second), sum(unseen) - sum(first) - sum(second))
            for first in combinations(unseen, 2)
            for second in combinations(unseen - set(first), 2)
        ]
        worlds = take(np.array([state], dtype=state.dtype), np.zeros(90, dtype=int))
        worlds["hands"][:, 1:] = deals
        values = 0.75 * with_every_card_known(worlds)[1] + 0.25 * after_simple_replies(worlds)
        wanted += values.reshape(90, -1).mean(axis=0).tolist()
    assert found.tolist() == pytest.approx(wanted, abs=1e-5)


def test_a_seat_that_passed_up_a_shkobba_is_taken_not_to_hold_that_card():
    """Seat 3 laid the 2♠ beside the 5♣, which the 5♥ would have swept. The four points are ours.

    If seat 0 takes the 2♠, seat 1 sweeps with the 5♥ one time in two, and no longer one in three.
    """

    def value_of_taking(moves):
        late = {"deck_size": 0, "rules": Rules(4), "piles": (None, "1d"), "moves": moves}
        game = game_with("2h 3c", "2s 5c", others=["10s", "8c", "5h"], **late)
        return Solver(deduction=100).assess(views_of([game])).values[0]

    assert value_of_taking(None) == pytest.approx(4 - 1 / 3)
    assert value_of_taking(["2s"]) == pytest.approx(4 - 1 / 2, abs=0.03)


def gain_by_deduction(others):
    """How much nearer the truth the values come, in standard errors, after moves by `others`."""
    games, rows = new_games(Rules(4), np.arange(2000, dtype=np.uint64)), np.arange(2000)
    for move in range(25 + 6):
        agent = load_agent("counter" if move < 25 else others, seed=move)
        rows = rows[~games["state"]["round_over"][rows]]
        play_moves(games, rows, moves_of((agent, agent), games, rows), whole_match=False)
    views = views_to_move(games, rows)
    candidates, truth = with_every_card_known(states_of(games, rows))
    deduced, plain = (
        candidates.total(np.square(Solver(worlds=96, deduction=220).assess(each).values - truth))
        for each in (views, without_history(views))
    )
    return (plain - deduced).mean() / (plain - deduced).std() * len(views) ** 0.5


@pytest.mark.slow
def test_deduced_values_are_nearer_the_truth_against_a_solver_that_deduces_nothing():
    assert gain_by_deduction("hard:release=3") > 2


@pytest.mark.slow
def test_greedy_seats_do_not_mislead_the_deduction():
    assert gain_by_deduction("greedy") > -2


def test_the_second_deals_end_is_worth_the_mean_of_solved_last_deals():
    state = true_states(games_in_play(Rules(4), 1, [24]))
    copies, move = take(state, np.zeros(2000, dtype=int)), list_candidates(state).moves[0]
    copies["deck"][:, 28:] = np.random.default_rng(0).permuted(copies["deck"][:, 28:], axis=1)
    tables = np.tile(MARGINS, (2000, 1, 1))
    found = values_before_last_deal(copies, np.full(2000, move), tables)

    games = new_games(Rules(4), np.zeros(2000, dtype=np.uint64))
    games["state"] = copies
    play_moves(games, np.arange(2000), np.full(2000, move), whole_match=False)
    candidates, values = with_every_card_known(states_of(games))
    each_deal = -values[candidates.best(values.astype("f4"))]
    assert abs(found.mean() - each_deal.mean()) < 3 * each_deal.std() / 2000**0.5
    assert found.std() < 1.5 * each_deal.std() / LAST_DEALS**0.5
