import numpy as np
import pytest
import torch
from tiny_runs import tiny

from shkobba_agents import load_agent
from shkobba_agents.candidates import Candidates, starts_of, states_of, take
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_agents.endgame.reply import _play as play_in_states
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.network import Network
from shkobba_agents.payoffs import payoff_tables
from shkobba_agents.search.playouts import play_out
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.records import STATE
from shkobba_env.episodes import Episode
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.advantages import (
    UNLIKELY_SHARE,
    Targets,
    estimate_by_gae,
    link_deals,
    use_all_moves,
    value_by_playouts,
    worth_playing_out,
)
from shkobba_train.updates.dealing import deal_episodes
from shkobba_train.updates.learner import Learner
from shkobba_train.updates.selfplay import (
    LEARNER,
    Experience,
    Players,
    Rounds,
    Seating,
    play_rounds,
)

NETWORK = Network(NetworkSpec(hidden=(8,), players=4))


def experience_of(turns):
    """From each turn's game, seat, probabilities, values and the number of the move played."""
    games, seats, probabilities, values, played = zip(*turns, strict=True)
    states = np.zeros(len(turns), dtype=STATE)
    states["turn"] = seats
    starts = starts_of(np.array([len(each) for each in values]))
    return Experience(
        games=np.array(games),
        states=states,
        seen=states,
        histories=None,
        solved=np.zeros(len(turns), dtype=bool),
        chosen=starts[:-1] + played,
        inputs=Inputs(Candidates(starts, np.zeros(starts[-1], dtype=np.int64)), {}, {}),
        policy=None,
        probabilities=np.concatenate(probabilities, dtype=np.float32),
        values=np.concatenate(values, dtype=np.float32),
    )


@pytest.mark.parametrize(("critic", "weights"), [("moves", [0.5, 0.5]), ("turns", [0, 1])])
def test_with_a_value_for_every_move_each_is_measured_against_the_policys_mean(critic, weights):
    # The solver was sure of the first turn's second move, and the network was not.
    experience = experience_of([(0, 0, [0.0, 1.0], [0, 0], 1), (0, 1, [0.5, 0.5], [0, 0], 0)])
    targets = Targets(*np.full((4, 4), 9, dtype=np.float32))
    values, policy = np.float32([-2, 2, 7, 7]), np.float32([0.75, 0.25, 0.5, 0.5])
    use_all_moves(targets, experience, np.array([True, False]), values, policy, critic)
    assert targets.advantages.tolist() == [-1, 3, 9, 9]
    assert targets.policy_weights.tolist() == [0.75, 0.25, 9, 9]
    assert targets.returns.tolist() == [-2, 2, 9, 9]
    assert targets.value_weights.tolist() == [*weights, 9, 9]


def test_a_deals_last_move_is_worth_what_the_next_deals_likeliest_move_is():
    turns = [
        (0, 1, [0.5, 0.5], [1, 2], 1),  # It ends a deal, and the other side moves next.
        (1, 1, [1.0], [3], 0),  # Likewise, but the next turn that is kept is the partner's.
        (2, 1, [1.0], [4], 0),  # No turn follows it, so it is worth the reward.
        (3, 1, [1.0], [5], 0),  # The round's last move, whose value is exact.
        (0, 0, [0.9, 0.1], [6, 7], 1),
        (1, 3, [1.0], [8], 0),
    ]
    experience = experience_of(turns)
    experience.states["in_hands"] = [1, 1, 1, 1, 6, 6]
    experience.states["deck_size"] = [6, 6, 6, 0, 0, 0]
    targets = Targets(*np.full((4, 8), 0.5, dtype=np.float32))
    seating = Seating(None, Players([], np.full((4, 4), LEARNER)), Episode.of("round"), None)
    rounds = Rounds(experience, np.tile(np.float32([-3, 3]), (4, 1)), None, seating)
    link_deals(targets, rounds, np.ones(6, dtype=bool), experience.values)
    assert targets.value_weights.tolist() == [0, 1, 1, 1, 0.5, 0.5, 0.5, 0.5]
    assert targets.returns.tolist() == [0.5, -6, 8, 3, 0.5, 0.5, 0.5, 0.5]


def test_advantages_match_a_case_worked_out_on_paper():
    # Two games, interleaved. In game 0, seat 1's second move was forced, so it is not a turn and
    # seat 0 has two turns in a row. Game 0 ends 3 up for side 0, and game 1 ends 1 down.
    turns = [  # game, seat, probabilities, values, the move played
        (0, 0, [0.5, 0.5], [0.0, 2.0], 1),
        (1, 0, [1.0], [4.0], 0),
        (0, 1, [0.25, 0.75], [2.0, -2.0], 0),
        (0, 0, [0.5, 0.5], [1.0, 3.0], 0),
        (0, 0, [0.5, 0.5], [1.0, 1.0], 1),
    ]
    experience = experience_of(turns)
    rounds = Rounds(experience, np.float32([[3, -3], [-1, 1]]), None, None)
    targets = estimate_by_gae(rounds, gae_lambda=0.5)

    # Seat 0 of game 0 expects 1, 2 and 1, and gets 3: its errors are +1, -1 and +2. With λ = ½, its
    # advantages are 1 + ½·0, -1 + ½·2 and 2. The other two turns end their seats' episodes.
    assert targets.advantages[experience.chosen].tolist() == [1, -1 - 4, -3 + 1, 0, 2]
    assert targets.returns[experience.chosen].tolist() == [2, -1, -3, 2, 3]
    assert np.flatnonzero(targets.policy_weights).tolist() == experience.chosen.tolist()


def played_rounds(players, opponent_seats=(), forgetful=False, solver=None):
    random = np.random.default_rng(0)
    episode = Episode.of("round", {"players": players})
    games = deal_episodes(tiny({"rules.players": players}), episode, 20, random)
    seats = np.tile(np.where(np.isin(range(4), opponent_seats), 0, LEARNER), (20, 1))
    guests, network = Players([load_agent("greedy")], seats), Players([None], 0 * seats)
    seating = Seating(np.full((20, 2), forgetful), guests, episode, solver)
    return games, play_rounds(games, seating, NETWORK, network, random), seating


def test_a_forced_move_is_a_turn_only_if_it_ends_a_deal():
    games, experience, _ = played_rounds(2)
    forced = experience.states[experience.candidates.sizes == 1]
    assert games["state"]["round_over"].all()
    assert len(forced) > 50
    assert (forced["in_hands"] == 1).all()
    assert (forced["deck_size"] > 0).all()


def test_only_the_learners_own_moves_are_kept_and_it_saw_only_its_hand():
    _, experience, _ = played_rounds(4, opponent_seats=(1, 2, 3))
    assert set(experience.states["turn"]) == {0}
    assert not experience.seen["hands"][:, 1:].any()
    assert not experience.seen["deck"].any()


def test_a_side_without_history_gets_no_clues():
    assert played_rounds(2)[1].seen["clues"]["played"].any()
    assert not played_rounds(2, forgetful=True)[1].seen["clues"]["played"].any()


@pytest.mark.parametrize("players", [2, 4])
def test_sharing_playouts_between_turns_changes_no_value(players):
    games, experience, seating = played_rounds(players)
    payoffs, owners = payoff_tables(states_of(games), None), experience.candidates.turns
    worlds = take(experience.states, owners)
    signs = 1 - 2 * (worlds["turn"] & 1)
    first = (experience.candidates.moves, experience.values)
    each_its_own = signs * play_out(NETWORK, worlds, first, payoffs, experience.games[owners])
    every_row = np.ones(len(owners), dtype=np.bool_)
    rounds = Rounds(experience, None, payoffs, seating)
    shared = value_by_playouts(rounds, ~experience.solved, every_row, NETWORK, None)
    assert shared == pytest.approx(each_its_own, abs=1e-4)


@pytest.mark.parametrize("opponent_seats", [(), (1,)])
def test_the_fifth_deals_end_is_taught_its_exact_value_unless_an_opponent_plays_on(opponent_seats):
    games, experience, seating = played_rounds(2, opponent_seats, solver=Solver(0))
    rewards = np.zeros((len(games), 2), dtype=np.float32)
    rounds = Rounds(experience, rewards, payoff_tables(states_of(games), None), seating)
    turns, targets = ~experience.solved, Targets.empty(len(experience.values))
    values = value_by_playouts(rounds, turns, experience.values < np.inf, NETWORK, None)
    use_all_moves(targets, experience, turns, values, experience.policy)
    link_deals(targets, rounds, turns, values)

    last = np.flatnonzero(
        (experience.states["in_hands"] == 1) & (experience.states["deck_size"] == 6)
    )
    ends, rows = take(experience.states, last), experience.chosen[last]
    signs = 1 - 2 * ends["turn"]
    play_in_states(ends, experience.candidates.moves[rows])
    errors = np.abs(targets.returns[rows] - signs * values_at_ends(ends, None))
    assert len(errors) > 5
    assert errors.mean() > 0.1 if opponent_seats else errors.max() < 1e-5


def test_every_likely_move_is_played_out_and_a_share_of_the_rest():
    experience = played_rounds(2)[1]._replace(probabilities=np.tile([0.97, 0.025, 0.005], 2000))
    shares = worth_playing_out(experience, np.random.default_rng(0)).reshape(-1, 3).mean(0)
    assert shares == pytest.approx([1, 1, UNLIKELY_SHARE], abs=0.03)


def test_extreme_logits_keep_the_policy_and_its_gradient_finite():
    learner = Learner(Network(NetworkSpec(hidden=(8,))), tiny().ppo, tiny(), ProcessGroup())
    logits = torch.tensor([1e30, -1e30, 5.0, 0.0, 0.0], requires_grad=True)
    candidates = Candidates(np.array([0, 2, 3, 5]), np.zeros(5, dtype=np.int64))
    log_policy = learner.log_policy(logits, candidates)
    log_policy.exp().dot(log_policy).backward()
    assert log_policy.isfinite().all()
    assert logits.grad.isfinite().all()
    assert log_policy.exp().tolist() == pytest.approx([1, 0, 1, 0.5, 0.5])
    assert candidates.softmax(logits.detach().numpy()).tolist() == [1, 0, 1, 0.5, 0.5]
