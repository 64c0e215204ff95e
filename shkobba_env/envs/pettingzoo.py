"""The PettingZoo environment, in which the caller plays every seat in turn."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.true_states import STATE_SIZE, true_states
from shkobba_env.engine.random import draw_seeds
from shkobba_env.envs.single_episode import (
    Table,
    observation_space,
    open_games,
    opening_position,
    running,
)
from shkobba_env.episodes import Episode, EpisodeKind, GivenPosition
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.game import Game
from shkobba_env.inputs import generator_for
from shkobba_env.render.modes import RENDER_METADATA, Frame, read_render_mode, render
from shkobba_env.rules import Rules

Observation: TypeAlias = dict[str, NDArray[Any]]


class Discrete(spaces.Discrete[np.int64]):
    """Gymnasium's space with a quicker draw from a mask, which is most of a random move's cost.

    It draws the same actions, and keeps the class name because some libraries check it.
    """

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        usual = isinstance(mask, np.ndarray) and mask.dtype == np.int8 and mask.shape == (self.n,)
        if usual and probability is None:
            (legal,) = mask.view(np.bool_).nonzero()
            if 0 < len(legal) == mask.tobytes().count(1):
                return self.start + legal[self.np_random.integers(len(legal))]
        return super().sample(mask, probability)


class ShkobbaAECEnv(AECEnv[str, Observation, Any]):
    """Shkobba for PettingZoo. It checks its own input, so it needs no wrappers.

    With a `position`, every episode begins there, with the hands and the deck dealt anew.
    """

    metadata = {"name": "shkobba_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        episode: EpisodeKind = "match",
        render_mode: str | None = None,
        *,
        position: GivenPosition | None = None,
    ) -> None:
        self._episode = Episode.of(episode, rules, position)
        self.rules = self._episode.rules
        self.render_mode = read_render_mode(render_mode)
        # The first reset makes it, so that copies of a new environment deal differently.
        self._generator: np.random.Generator | None = None
        self._table: Table | None = None

        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.state_space = spaces.Box(0, 1, (STATE_SIZE,), dtype=np.float32)
        self.action_spaces = {agent: Discrete(NUM_ACTIONS) for agent in self._seats}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=observation_space(),
                action_mask=spaces.Box(0, 1, (NUM_ACTIONS,), dtype=np.int8),
            )
            for agent in self._seats
        }

    @property
    def game(self) -> Game:
        """The match being played. It shows every card, so it is not for agents."""
        return running(self._table).game

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode, or go on from `options["position"]`."""
        position = opening_position(self._episode, options)
        if seed is not None or self._generator is None:
            self._generator = generator_for(seed)
        seeds = draw_seeds(self._generator, 1)
        self._table = Table(self._episode, open_games(self._episode, position, seeds))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_turn(self._table)

    def observe(self, agent: str) -> Observation:
        if agent not in self._seats:
            raise ShkobbaError(f"there is no agent {agent!r}: they are {', '.join(self._seats)}.")
        observation, mask = running(self._table).observe(self._seats[agent])
        return {"observation": observation, "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """Seat 0's observation and the other hands, for a centralised critic."""
        return true_states(running(self._table).shown.records["state"], seat=0)[0]

    def step(self, action: Any) -> None:
        table = running(self._table)
        if table.done:
            self._retire_agent(action)
            return
        table.play_action(action)
        # Only the last move pays, so no reward is ever left over from an earlier one.
        if table.done:
            self.rewards = {agent: table.reward(seat) for agent, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._pass_turn(table)

    def _pass_turn(self, table: Table) -> None:
        self.agent_selection = self.possible_agents[table.game.turn]
        if self.render_mode == "human":
            self.render()

    def _retire_agent(self, action: Any) -> None:
        if not self.agents:
            raise IllegalMoveError("the episode is over: call reset() for another.")
        if action is not None:
            raise IllegalMoveError("the episode is over, so the only action left is None.")
        self._was_dead_step(None)

    def render(self) -> Frame:
        """The table as the seat to move sees it. In a picture, seat 0 stays at the bottom."""
        shown = running(self._table).shown
        return render(shown.view(shown.turn), self.render_mode, bottom=0)

    def close(self) -> None:
        """There is nothing to release."""


env = ShkobbaAECEnv
