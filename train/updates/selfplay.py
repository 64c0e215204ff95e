"""Playing a batch of rounds to their end, all in step, and recording the learner's turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Candidates, join, list_candidates, starts_of, states_of, take
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.model import histories_for
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_agents.search.playouts import forced_move
from shkobba_agents.search.solver import Solver
from shkobba_agents.wrappers.handicaps import forget_history
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import play_in_round
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import MAX_SEATS, Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.episodes import Episode, Flags
from shkobba_env.stepping import moves_for, play_moves

LEARNER = -1
"""In the seats of a league's agents: one that none of them has."""


class Players(NamedTuple):
    """Some agents, and for each game and seat the number of the one that sits there."""

    agents: Sequence[Agent | None]
    by_seat: Ints

    def to_move(self, games: Ints, seats: Ints) -> Iterator[tuple[Any, Flags]]:
        """Each agent that has some of these seats, one in each game, and which of them it has."""
        numbers = self.by_seat[games, seats]
        for number, agent in enumerate(self.agents):
            if (own := numbers == number).any():
                yield agent, own


@dataclass(frozen=True)
class Seating:
    """How each game is played: by whom, and how far."""

    forgetful: Flags  # (games, 2): the side is shown no history
    guests: Players  # the league's opponent and partner
    episode: Episode
    solver: Solver | None  # plays the learner's last deal

    @cached_property
    def anyone_forgets(self) -> bool:
        return bool(self.forgetful.any())

    @cached_property
    def opponent_seats(self) -> Flags:
        """`(games, seats)`: a guest plays this seat, not the learner."""
        return self.guests.by_seat != LEARNER

    @cached_property
    def ends_exactly(self) -> Flags:
        """By game: whether both seats play the last deal perfectly, so that its value is known."""
        is_alone = self.opponent_seats.sum(axis=1) == 0
        is_solved = self.solver is not None and self.episode.rules.players == 2
        return is_alone & is_solved | (self.episode.kind == "endgame")

    def guest_actions(self, views: Records, games: Ints) -> Ints:
        """The action in each view, which is of a guest's turn in the game of that number."""
        targets, actions = views["state"]["rules"]["target"], np.empty(len(views), dtype=np.int64)
        targets[targets == ROUND_ONLY] = self.episode.rules.target
        for guest, own in self.guests.to_move(games, views["seat"]):
            actions[own] = guest.act_in(take(views, np.flatnonzero(own)), games[own])
        return actions


class Experience(NamedTuple):
    """The learner's turns, each game's in order.

    A forced move is no turn, unless it ends a deal: the critic must know what that leaves.
    """

    # By turn.
    games: Ints  # which of the update's games it was in
    states: Records  # the whole truth, with every hand
    seen: Records  # the state of the learner's view
    histories: Records | None  # if the network reads them
    solved: Flags  # whether the solver played it
    chosen: Ints  # the row that was played
    # By row, one for each legal move.
    inputs: Inputs  # what the network was given
    policy: Floats  # the network's probabilities
    probabilities: Floats  # those of whoever played: the network, a search or the solver
    values: Floats  # likewise, but the network's where the player has none

    @property
    def candidates(self) -> Candidates:
        return self.inputs.candidates

    def seen_in(self, turns: Ints | None = None) -> tuple[Records, Candidates, Records | None]:
        """What the learner knew in some turns or in all, as `encode` and `judge` take it."""
        if turns is None:
            return self.seen, self.candidates, self.histories
        histories = None if self.histories is None else take(self.histories, turns)
        return take(self.seen, turns), self.candidates.of_turns(turns)[0], histories

    def next_turns(self, owners: Ints) -> Ints:
        """For each turn, the next that has the same owner, or -1."""
        order = np.argsort(owners, kind="stable")
        following = np.full(len(order), -1)
        same = owners[order[1:]] == owners[order[:-1]]
        following[order[:-1][same]] = order[1:][same]
        return following


class Rounds(NamedTuple):
    """One worker's finished games of an update."""

    experience: Experience
    rewards: Floats  # (games, 2), by side
    payoffs: Floats  # each game's payoff table
    seating: Seating

    def gae(self, gae_lambda: float) -> tuple[Floats, Floats]:
        """Each turn's generalised advantage estimate and λ-return, along its own seat's turns."""
        experience, seats = self.experience, self.experience.states["turn"]
        expected = experience.candidates.total(experience.probabilities * experience.values)
        # The solver's turns form no chain: what they lead to is in the reward.
        owners = np.where(experience.solved, -1, experience.games * MAX_SEATS + seats)
        returns = self.rewards[experience.games, seats & 1]
        _discount(experience.next_turns(owners), expected, float(gae_lambda), returns)
        return returns - expected, returns


def play_rounds(
    games: Records,
    seating: Seating,
    network: FrozenNetwork | Trainable,
    players: Players,
    random: np.random.Generator,
) -> Experience:
    """Finish the episodes. The learner's moves are drawn from its players; None is the network."""
    steps = []
    take_turns = partial(_take_turns, games, seating, network, random)
    live = np.arange(len(games))
    seats = games["state"]["turn"]
    has_opponent = seating.opponent_seats.any()
    while len(live := live[: _play_forced_moves(games, live)]):
        rows = live.copy()  # The games in which nobody has moved yet in this step.
        if has_opponent and (theirs := seating.opponent_seats[rows, seats[rows]]).any():
            actions = seating.guest_actions(views_to_move(games, rows[theirs]), rows[theirs])
            moves = moves_for(games, rows[theirs], actions)
            play_moves(games, rows[theirs], moves, whole_match=False)
            rows = rows[~theirs]
        if seating.solver and (last_deal := games["state"]["deck_size"][rows] == 0).any():
            steps.append(take_turns(rows[last_deal], seating.solver))
            rows = rows[~last_deal]
        for player, own in players.to_move(rows, seats[rows]):
            steps.append(take_turns(rows[own], player))
        live = live[~seating.episode.is_over(games)[live]]
    return _joined(steps)


def _take_turns(
    games: Records,
    seating: Seating,
    network: FrozenNetwork | Trainable,
    random: np.random.Generator,
    rows: Ints,
    player: Agent | None,
) -> Experience:
    states, views = states_of(games, rows), views_to_move(games, rows)
    if seating.anyone_forgets:
        forget_history(views, seating.forgetful[rows, states["turn"] & 1])
    seen, histories = states_of(views), histories_for(network, views)
    candidates = list_candidates(seen)
    inputs = network.encode(seen, candidates, histories)
    logits, values = network.score(inputs)
    policy = probabilities = candidates.softmax(logits)
    if player is not None:
        _, probabilities, own_values = player.assess(views)
        values = np.where(np.isnan(own_values), values, own_values)
    chosen = candidates.sample(probabilities, draw_seeds(random, len(rows)))
    play_moves(games, rows, candidates.moves[chosen], whole_match=False)
    solved = np.full(len(rows), player is not None and player is seating.solver)
    return Experience(
        rows, states, seen, histories, solved, chosen, inputs, policy, probabilities, values
    )


def _joined(steps: list[Experience]) -> Experience:
    games, states, seen, histories, solved, chosen, inputs, *by_row = zip(*steps, strict=True)
    offsets = starts_of(np.array([len(step.values) for step in steps]))[:-1]
    return Experience(
        np.concatenate(games),
        join(states),
        join(seen),
        None if histories[0] is None else join(histories),
        np.concatenate(solved),
        np.concatenate([rows + offset for rows, offset in zip(chosen, offsets, strict=True)]),
        Inputs.joined(inputs),
        *map(np.concatenate, by_row),
    )


@kernel
def _discount(following: Ints, expected: Floats, gae_lambda: float, returns: Floats) -> None:
    """Turn each turn's final reward into its λ-return."""
    for turn in range(len(returns) - 1, -1, -1):
        later = following[turn]
        if later >= 0:
            returns[turn] = (1 - gae_lambda) * expected[later] + gae_lambda * returns[later]


@kernel
def _play_forced_moves(games: Records, live: Ints) -> int:
    """Play on to each game's next turn, and gather the games that have one in front of `live`."""
    going_on = 0
    for index in range(len(live)):
        game = games[live[index]]
        move = forced_move(game.state)
        while move >= 0:
            play_in_round(game, move)
            move = forced_move(game.state)
        if not game.state.round_over:
            live[going_on] = live[index]
            going_on += 1
    return going_on
