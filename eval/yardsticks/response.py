"""A best response by search: it knows the agent that it plays against, but not that agent's cards.

It is a rollout algorithm on top of a base agent. It plays each legal
move to the end of the deal in believed worlds, with the exploited agent in that agent's seats, and
leaves the base agent's move for one that does better. Nothing here needs to be exact, since what
the response wins is measured elsewhere.

In four players' last deal it solves each world instead. Playouts of agents that search would cost
hundreds of times as much there, and their noise would hide the gain.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, rows_played
from shkobba_agents.candidates import Assessment, Candidates, list_candidates, states_of, take
from shkobba_agents.models.model import Model
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.beliefs import Worlds, pick_evenly, sample_worlds
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.distinct import distinct_turns
from shkobba_agents.search.race import race
from shkobba_agents.search.solver import in_last_deal, is_solvable, values_with_open_cards
from shkobba_agents.search.weighing import weigh_worlds
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import KEPT, Floats, Ints, Records
from shkobba_env.envs.batch import BatchEnv
from shkobba_eval.yardsticks.playouts import Sides, play_on

LEAST_GAIN = 0.03
"""The points that a move must promise. Measuring a smaller gain would add more noise than gain."""

_FIRST_WORLDS = 16
_WEIGHED_A_WORLD = {2: 2, 4: 8}
"""By the number of players. Few worlds fit the moves of three hidden hands."""
_ERRORS_TO_SPARE = {2: 0, 4: 1.5}
"""How many standard errors a gain must clear. With four players, a change is costly to measure."""
_SURPRISE = 0.02
_DRAWS_IF_RANDOM = 4


class OncePerTurn(Agent):
    """Asks an agent about the same turn at most `draws` times, however many worlds share it."""

    def __init__(self, agent: Agent, draws: int) -> None:
        super().__init__()
        self._agent, self._draws = agent, draws

    def act(self, views: Records) -> Ints:
        _, turns = distinct_turns(states_of(views))
        firsts, owners = _merge(turns, self._draws)
        asked = take(views, firsts)
        candidates = list_candidates(states_of(asked))
        return candidates.actions(rows_played(self._agent, asked, candidates))[owners]

    def assess(self, views: Records) -> Assessment:
        """A move's probability is the chance that the agent plays it."""
        firsts, turns = distinct_turns(states_of(views))
        distinct = take(views, firsts)
        candidates, rows = list_candidates(states_of(distinct)).of_turns(turns)
        chances = self._agent.chances(distinct, self._draws)[rows]
        return Assessment(candidates, chances, np.full_like(chances, np.nan))


def draws_needed(agent: Agent, views: Records) -> int:
    """How often to ask an agent about a turn: once, unless it answers these views in two ways."""
    return 1 if np.array_equal(agent.act(views), agent.act(views)) else _DRAWS_IF_RANDOM


class Response:
    """Searches for one side, whose base agent is `sides[side]`. The other agent is exploited.

    `model` is the critic at the end of a deal, and stands in for a partner in the beliefs, but
    for the last deal. `draws` is what `draws_needed` says of the exploited agent.
    """

    def __init__(self, sides: Sides, side: int, model: Model, worlds: int, draws: int) -> None:
        self._side, self._model, self._worlds, self._draws = side, model, worlds, draws
        first, second = (
            OncePerTurn(sides[each], 1 if each == side else draws) for each in range(2)
        )
        self.sides = first, second
        self._explainer = SplitAgent(
            self.sides[1 - side],
            SplitAgent(OncePerTurn(PolicyAgent(model), 1), self.sides[side], _is_solved),
            lambda views: views["seat"] & 1 == side,
        )

    def improve(self, views: Records, usual: Ints, generator: np.random.Generator) -> Ints:
        """The move for each view, given the one that the base agent would make."""
        moves = usual.copy()
        candidates = list_candidates(states_of(views))
        if len(turns := np.flatnonzero(candidates.sizes > 1)):
            candidates, _ = candidates.of_turns(turns)
            usual_rows = np.flatnonzero(candidates.moves == usual[turns][candidates.turns])
            worlds = self._beliefs(take(views, turns), generator)
            gains = self._gains(worlds, candidates, usual_rows, generator)
            gains[usual_rows] = LEAST_GAIN
            moves[turns] = candidates.moves[candidates.best(gains)]
        return moves

    def _beliefs(self, views: Records, generator: np.random.Generator) -> Worlds:
        """Worlds as GAME records, weighed by whether the agent would have made its moves there."""
        seeds = draw_seeds(generator, len(views))
        size = _WEIGHED_A_WORLD[_players_in(views)] * self._worlds
        worlds = sample_worlds(views, seeds, size)
        batch = BatchEnv.from_views(views, seed=0).copy(worlds.views)
        games = batch.records
        games["state"] = worlds.states
        # A starter knows the card that it kept hidden, so call its first card that one.
        hidden = (worlds.states["cut_card"] == NO_CARD) & (worlds.states["cut_choice"] == KEPT)
        games["state"]["cut_card"][hidden] = games["history"]["moves"][hidden, 0] >> DECK_SIZE
        weights = worlds.weights * weigh_worlds(self._explainer, batch, _SURPRISE)
        totals = np.add.reduceat(weights, worlds.starts[:-1])
        return Worlds(worlds.starts, games, weights / totals[worlds.views])

    def _gains(
        self, worlds: Worlds, candidates: Candidates, usual: Ints, generator: np.random.Generator
    ) -> Floats:
        """Each candidate's gain on its turn's usual move."""

        def draw(turns: Ints, size: int) -> Worlds:
            """A world that is picked often is played once for each of the agent's draws."""
            picks = pick_evenly(worlds, draw_seeds(generator, len(usual)), size)[turns].ravel()
            firsts, owners = _merge(picks, self._draws)
            starts = (firsts // size).searchsorted(np.arange(len(turns) + 1))
            weights = (np.bincount(owners) / size).astype(np.float32)
            return Worlds(starts, take(worlds.states, picks[firsts]), weights)

        def play(drawn: Worlds, numbers: Ints, rows: Ints) -> Floats:
            games, moves = take(drawn.states, numbers), candidates.moves[rows]
            if _is_solved(games).all():
                return values_with_open_cards(states_of(games), moves)
            return play_on(self.sides, games, moves, self._model) * (1 - 2 * self._side)

        needed = np.full(len(candidates.moves), LEAST_GAIN)
        portions = Budget(self._worlds).growing(_FIRST_WORLDS, self._worlds)
        found = race(candidates, usual, needed, portions, draw, play)
        spared = _ERRORS_TO_SPARE[_players_in(worlds.states)]
        return (found.gains - spared * found.errors).astype(np.float32)


def _players_in(records: Records) -> int:
    return int(records["state"]["rules"]["players"][0])


def _is_solved(records: Records) -> NDArray[np.bool_]:
    return in_last_deal(records) & ~is_solvable(records)


def _merge(keys: Ints, copies: int) -> tuple[Ints, Ints]:
    """Some rows, at most `copies` for each key, and for every row the one that stands for it."""
    spread = keys * copies + np.arange(len(keys)) % copies
    _, firsts, owners = np.unique(spread, return_index=True, return_inverse=True)
    return firsts, owners
