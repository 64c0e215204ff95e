"""The PettingZoo environment, in which the caller plays every seat in turn."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.engine.random import draw_seeds
from shkobba_env.envs.episodes import EpisodeKind, is_match, read_opening
from shkobba_env.envs.single_episode import (
    Episode,
    observation_space,
    open_games,
    opening_position,
    running,
)
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.game import Game
from shkobba_env.inputs import generator_for
from shkobba_env.render.modes import RENDER_METADATA, Frame, read_render_mode, render
from shkobba_env.rules import Rules
from shkobba_env.sampled_games import deal_again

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

    A match pays +1 and −1, and a round its margin. With a `position`, every episode begins there,
    with the hands and the deck dealt anew.
    """

    metadata = {"name": "shkobba_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        episode: EpisodeKind = "match",
        render_mode: str | None = None,
        *,
        position: Mapping[str, Any] | None = None,
    ) -> None:
        self.rules, self._opening = read_opening(rules, position)
        self.render_mode = read_render_mode(render_mode)
        self._whole_match = is_match(episode)
        # The first reset makes it, so that copies of a new environment deal differently.
        self._generator: np.random.Generator | None = None
        self._episode: Episode | None = None

        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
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
        return running(self._episode).game

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode, or go on from `options["position"]`."""
        position = opening_position(self.rules, options)
        if seed is not None or self._generator is None:
            self._generator = generator_for(seed)
        seeds = draw_seeds(self._generator, 1)
        if position is None and self._opening is not None:
            games = deal_again(self._opening, seeds)
        else:
            games = open_games(self.rules, position, seeds)
        self._episode = Episode(games, self._whole_match)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_turn(self._episode)

    def observe(self, agent: str) -> Observation:
        if agent not in self._seats:
            raise ShkobbaError(f"there is no agent {agent!r}: they are {', '.join(self._seats)}.")
        observation, mask = running(self._episode).observe(self._seats[agent])
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        episode = running(self._episode)
        if episode.done:
            self._retire_agent(action)
            return
        episode.play_action(action)
        # Only the last move pays, so no reward is ever left over from an earlier one.
        if episode.done:
            self.rewards = {agent: episode.reward(seat) for agent, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._pass_turn(episode)

    def _pass_turn(self, episode: Episode) -> None:
        self.agent_selection = self.possible_agents[episode.game.turn]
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
        return render(self.game.view(self.game.turn), self.render_mode, bottom=0)

    def close(self) -> None:
        """There is nothing to release."""


env = ShkobbaAECEnv
