"""The Gymnasium environment, in which the caller plays one seat against an opponent."""

from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats
from shkobba_env.envs.episodes import IDLE, EpisodeKind, Flags, Masks, is_match
from shkobba_env.envs.opponents import Opponent, forfeit_reward
from shkobba_env.envs.single_episode import (
    Episode,
    observation_space,
    open_games,
    opening_position,
    running,
)
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game
from shkobba_env.inputs import read_seed, whole_number
from shkobba_env.render.modes import RENDER_METADATA, read_render_mode, render
from shkobba_env.rules import Rules, as_rules

_ONLY_ROW = np.zeros(1, dtype=np.int64)


def read_seat(seat: Any, rules: Rules) -> int | None:
    """The caller's seat, or None if it is drawn for each episode."""
    if isinstance(seat, str) and seat == "random":
        return None
    return whole_number(seat, 'seat, unless it is "random",', 0, rules.players - 1)


class ShkobbaEnv(gymnasium.Env[Floats, Any]):
    """One seat of Shkobba. `opponent`, an agent or its spec, plays all the other seats."""

    metadata = dict(RENDER_METADATA)  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        episode: EpisodeKind = "match",
        render_mode: str | None = None,
        *,
        opponent: Any = None,
        seat: int | Literal["random"] = 0,
        on_illegal: Literal["forfeit", "raise"] = "forfeit",
    ) -> None:
        self.rules = as_rules(rules)
        self.render_mode = read_render_mode(render_mode)
        self._whole_match = is_match(episode)
        self._fixed_seat = read_seat(seat, self.rules)
        self._forfeit = forfeit_reward(on_illegal, self._whole_match)
        self._opponent = Opponent(opponent)
        self._episode: Episode | None = None

        self.observation_space = observation_space()
        self.action_space = spaces.Discrete(NUM_ACTIONS)
        self.seat = self._fixed_seat or 0
        self.moves_played = 0
        """Every seat's moves since the environment was made."""

    @property
    def game(self) -> Game:
        """The match being played. It shows every card, so it is not for agents."""
        return running(self._episode).game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin a match, or go on from `options["position"]`, and play up to the seat's turn."""
        position = opening_position(self.rules, options)
        super().reset(seed=(seed := read_seed(seed)))
        if seed is not None:
            self._opponent.reseed(seed)
        self._opponent.seed_if_ours()
        games = open_games(self.rules, position, draw_seeds(self.np_random, 1))
        episode = Episode(games, self._whole_match)
        seat = self._fixed_seat
        if seat is None:
            seat = int(self.np_random.integers(self.rules.players))
        self._let_others_play(episode, seat)
        if episode.done:
            raise ShkobbaError(f"from this position, the episode ends before seat {seat} moves.")
        self._episode, self.seat = episode, seat
        return self._report(episode, {})

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        episode = running(self._episode)
        # It is another seat's turn only if the opponent has failed.
        if episode.done or episode.game.turn != self.seat:
            raise IllegalMoveError("the episode is over: call reset() for another.")
        try:
            episode.play_action(action)
        except IllegalMoveError as error:
            if self._forfeit is None:
                raise
            episode.done = True
            observation, info = self._report(episode, {"illegal_action": str(error)})
            return observation, self._forfeit, True, False, info
        self.moves_played += 1
        self._let_others_play(episode, self.seat)
        observation, info = self._report(episode, {})
        return observation, episode.reward(self.seat), episode.done, False, info

    def action_masks(self) -> Flags:
        """Which actions are legal now, as sb3-contrib's MaskablePPO asks for them."""
        return self._observe(running(self._episode))[1].view(np.bool_)

    def render(self) -> Any:
        """The table as the caller's seat sees it."""
        return render(self.game.view(self.seat), self.render_mode, bottom=self.seat)

    def close(self) -> None:
        """Close the opponent, if it was loaded from a spec."""
        self._opponent.close()

    def _let_others_play(self, episode: Episode, seat: int) -> None:
        while not episode.done and episode.game.turn != seat:
            episode.play(Move.from_code(self._opponent.moves(episode.game.records, _ONLY_ROW)[0]))
            self.moves_played += 1

    def _report(self, episode: Episode, info: dict[str, Any]) -> tuple[Floats, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation, mask = self._observe(episode)
        return observation, {"action_mask": mask, **info}

    def _observe(self, episode: Episode) -> tuple[Floats, Masks]:
        observation, mask = episode.observe(self.seat)
        if episode.done:
            mask[IDLE] = 1
        return observation, mask
