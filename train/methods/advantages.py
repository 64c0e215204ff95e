"""How much better than usual each move was, and what the critic should have said of it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import Candidates, take
from shkobba_agents.models.model import Critic, Model
from shkobba_agents.search.playouts import play_out
from shkobba_agents.search.solver import values_before_last_deal
from shkobba_env.endgame.last_deal import LAST_DEAL, values_paid
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import (
    GAME,
    HAND_SIZE,
    MAX_SEATS,
    NOBODY,
    UNDECIDED,
    Floats,
    Ints,
    Records,
)
from shkobba_env.engine.views import views_to_move
from shkobba_env.episodes import Flags
from shkobba_train.updates.selfplay import Experience, Rounds, Seating

LIKELY, UNLIKELY_SHARE = 0.02, 0.2
"""Every move with at least the first probability is played out, and that share of the others."""


class Targets(NamedTuple):
    """What the network is to learn, in arrays `(rows,)` with a row for each candidate move.

    A turn's weights add up to one, or to zero if it teaches nothing.
    """

    advantages: Floats
    policy_weights: Floats
    returns: Floats
    value_weights: Floats

    @classmethod
    def empty(cls, rows: int) -> "Targets":
        return cls(*np.zeros((len(cls._fields), rows), dtype=np.float32))


def estimate_by_gae(rounds: Rounds, gae_lambda: float) -> Targets:
    """Targets for the moves that were played, and for no others."""
    targets, played = Targets.empty(len(rounds.experience.values)), rounds.experience.chosen
    targets.advantages[played], targets.returns[played] = rounds.gae(gae_lambda)
    targets.policy_weights[played] = targets.value_weights[played] = 1
    return targets


def worth_playing_out(experience: Experience, random: np.random.Generator) -> Flags:
    """Which rows to play out: the likely moves, and a sample of the rest for the critic's sake."""
    likely = experience.probabilities >= LIKELY
    return likely | (random.random(len(likely)) < UNLIKELY_SHARE)


def value_by_playouts(
    rounds: Rounds,
    turns: Flags,
    wanted: Flags,
    model: Model,
    random: np.random.Generator | None,
    count: Callable[[Records], None] = lambda worlds: None,
) -> Floats:
    """The result `(rows,)` of each move and the rest of its deal, with the cards as they lay.

    All the moves of a turn meet the same cards, so luck drops out of their differences. And in
    self-play, the true cards are a fair sample of what the seat should believe. Rows of other
    turns, and rows that are not wanted, keep the critic's values. The playouts draw their moves
    from `random`, or without it play the likeliest. `count` is shown where they begin.
    """
    experience, _, payoffs, seating = rounds
    candidates, states = experience.candidates, experience.states
    signs = (1 - 2 * (states["turn"] & 1))[candidates.turns]
    values = signs * experience.values  # Side 0's, until the end.

    # The move that was played needs no playout of its own: it shares one of the next turn's.
    following = experience.next_turns(experience.games)
    same_deal = states["deck_size"][following] == states["deck_size"]
    at_cut = states["cut_choice"] == UNDECIDED
    shared = np.flatnonzero(turns & (following >= 0) & (same_deal | at_cut))
    needed = turns[candidates.turns] & wanted
    needed[experience.chosen[shared]] = False

    rows = np.flatnonzero(needed)
    owners = candidates.turns[rows]
    first = (candidates.moves[rows], experience.values[rows])
    worlds, games = take(states, owners), experience.games[owners]
    count(worlds)
    steer = partial(_choose_rows, worlds, games, seating, random)
    histories = None if experience.histories is None else take(experience.histories, owners)
    values[rows] = play_out(model, worlds, first, payoffs, games, steer, histories)
    exact = np.flatnonzero(seating.ends_exactly[games] & (worlds["deck_size"] == LAST_DEAL))
    values[rows[exact]] = values_paid(take(worlds, exact), payoffs, games[exact])
    going_on = experience.chosen if random else candidates.best(experience.probabilities)
    _copy_backwards(values, experience.chosen[shared], going_on[following[shared]])
    return signs * values


def _choose_rows(
    worlds: Records,
    games: Ints,
    seating: Seating,
    random: np.random.Generator | None,
    live: Ints,
    candidates: Candidates,
    logits: Floats,
    _: Floats,
) -> Ints:
    """The rows that the model plays. In its own seats the opponent chooses, without a history."""
    rows = candidates.best(logits)
    if random:
        rows = candidates.sample(candidates.softmax(logits), draw_seeds(random, len(live)))
    by_opponent = seating.opponent_seats[games[live], worlds["turn"][live]] & (candidates.sizes > 1)
    if len(turns := np.flatnonzero(by_opponent)):
        imagined = np.zeros(len(turns), dtype=GAME)
        imagined["state"], imagined["winner"] = take(worlds, live[turns]), NOBODY
        own, own_rows = candidates.of_turns(turns)
        actions = seating.guest_actions(
            views_to_move(imagined, np.arange(len(turns))), games[live[turns]]
        )
        rows[turns] = own_rows[own.rows_of_actions(actions)]
    return rows


@kernel
def _copy_backwards(values: Floats, targets: Ints, sources: Ints) -> None:
    for index in range(len(targets) - 1, -1, -1):
        values[targets[index]] = values[sources[index]]


def use_all_moves(
    targets: Targets,
    experience: Experience,
    turns: Flags,
    values: Floats,
    policy: Floats,
    critic: Critic = "moves",
) -> None:
    """Replace the targets of turns in which every move has a value, not only the one played.

    Each move's advantage is then its value less the policy's mean. A critic of moves learns all the
    values alike, and a critic of turns learns their mean under the play that took place.
    """
    candidates = experience.candidates
    owners = candidates.turns
    rows = turns[owners]
    targets.advantages[rows] = (values - candidates.total(policy * values)[owners])[rows]
    targets.policy_weights[rows] = policy[rows]
    targets.returns[rows] = values[rows]
    weights = 1 / candidates.sizes[owners] if critic == "moves" else experience.probabilities
    targets.value_weights[rows] = weights[rows]


def link_deals(targets: Targets, rounds: Rounds, turns: Flags, values: Floats) -> None:
    """Teach the critic a deal's last move from the next deal's first turn, or else the reward.

    A playout stops at that move and takes the critic's word, so it has nothing to teach there,
    except before a last deal of known value. So the values of the deals' ends are learnt backwards
    from that one. With four players, the solver tries many last deals and not only the true one.
    `turns` must hold all of a game's turns or none.
    """
    experience = rounds.experience
    candidates, states = experience.candidates, experience.states
    known = LAST_DEAL * rounds.seating.ends_exactly[experience.games]
    ending = turns & (states["in_hands"] == 1) & (states["deck_size"] > known)
    targets.value_weights[ending[candidates.turns]] = 0
    rewards = rounds.rewards[experience.games, states["turn"] & 1]
    targets.returns[experience.chosen[ending]] = rewards[ending]
    targets.value_weights[experience.chosen[ending]] = 1

    following = experience.next_turns(experience.games)
    linked = np.flatnonzero(ending & (following >= 0))
    later = following[linked]
    signs = np.where((states["turn"][linked] ^ states["turn"][later]) & 1, -1, 1)
    best = candidates.best(experience.probabilities)
    targets.returns[experience.chosen[linked]] = signs * values[best[later]]

    if rounds.seating.solver and rounds.seating.episode.rules.players == MAX_SEATS:
        last = np.flatnonzero(ending & (states["deck_size"] == HAND_SIZE * MAX_SEATS))
        rows, payoffs = experience.chosen[last], rounds.payoffs[experience.games[last]]
        targets.returns[rows] = values_before_last_deal(
            take(states, last), candidates.moves[rows], payoffs
        )
