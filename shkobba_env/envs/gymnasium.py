"""The Gymnasium environment, in which the caller plays one seat against an opponent."""

from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats
from shkobba_env.envs.opponents import OtherSeats, forfeit_reward
from shkobba_env.envs.seats import IDLE, Masks
from shkobba_env.envs.single_episode import (
    ONLY_ROW,
    Table,
    observation_space,
    open_games,
    opening_position,
    running,
)
from shkobba_env.episodes import Episode, EpisodeKind, Flags, GivenPosition
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game
from shkobba_env.inputs import read_seed, whole_number
from shkobba_env.render.modes import RENDER_METADATA, read_render_mode, render
from shkobba_env.rules import Rules


def read_seat(seat: Any, rules: Rules) -> int | None:
    """The caller's seat, or None if it is drawn for each episode."""
    if isinstance(seat, str) and seat == "random":
        return None
    return whole_number(seat, 'seat, unless it is "random",', 0, rules.players - 1)


class ShkobbaEnv(gymnasium.Env[Floats, Any]):
    """One seat of Shkobba. `opponent` plays all the others, but for that of a `partner`."""

    metadata = dict(RENDER_METADATA)  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        episode: EpisodeKind = "match",
        render_mode: str | None = None,
        *,
        position: GivenPosition | None = None,
        opponent: Any = None,
        partner: Any = None,
        seat: int | Literal["random"] = 0,
        on_illegal: Literal["forfeit", "raise"] = "forfeit",
    ) -> None:
        self._episode = Episode.of(episode, rules, position)
        self.rules = self._episode.rules
        self.render_mode = read_render_mode(render_mode)
        self._fixed_seat = read_seat(seat, self.rules)
        self._forfeit = forfeit_reward(on_illegal, self._episode.whole_match)
        self._others = OtherSeats(opponent, partner, self.rules)
        self._table: Table | None = None

        self.observation_space = observation_space()
        self.action_space = spaces.Discrete(NUM_ACTIONS)
        self.seat = self._fixed_seat or 0
        self.moves_played = 0
        """Every seat's moves since the environment was made."""

    @property
    def game(self) -> Game:
        """The match being played. It shows every card, so it is not for agents."""
        return running(self._table).game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode, or go on from `options["position"]`, and play up to the seat's turn."""
        position = opening_position(self._episode, options)
        super().reset(seed=(seed := read_seed(seed)))
        self._others.begin(seed)
        games = open_games(self._episode, position, draw_seeds(self.np_random, 1))
        table = Table(self._episode, games)
        seat = self._fixed_seat
        if seat is None:
            seat = int(self.np_random.integers(self.rules.players))
        self._let_others_play(table, seat)
        if table.done:
            raise ShkobbaError(f"from this position, the episode ends before seat {seat} moves.")
        self._table, self.seat = table, seat
        return self._report(table, {})

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        table = running(self._table)
        # It is another seat's turn only if the opponent has failed.
        if table.done or table.game.turn != self.seat:
            raise IllegalMoveError("the episode is over: call reset() for another.")
        try:
            table.play_action(action)
        except IllegalMoveError as error:
            if self._forfeit is None:
                raise
            table.done = True
            observation, info = self._report(table, {"illegal_action": str(error)})
            return observation, self._forfeit, True, False, info
        self.moves_played += 1
        self._let_others_play(table, self.seat)
        observation, info = self._report(table, {})
        return observation, table.reward(self.seat), table.done, False, info

    def action_masks(self) -> Flags:
        """Which actions are legal now, as sb3-contrib's MaskablePPO asks for them."""
        return self._observe(running(self._table))[1].view(np.bool_)

    def render(self) -> Any:
        """The table as the caller's seat sees it."""
        return render(running(self._table).shown.view(self.seat), self.render_mode, self.seat)

    def close(self) -> None:
        """Close the agents that were loaded from a spec."""
        self._others.close()

    def _let_others_play(self, table: Table, seat: int) -> None:
        while not table.done and table.game.turn != seat:
            table.play(Move.from_code(self._others.moves(table.game.records, ONLY_ROW, seat)[0]))
            self.moves_played += 1

    def _report(self, table: Table, info: dict[str, Any]) -> tuple[Floats, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation, mask = self._observe(table)
        return observation, {"action_mask": mask, **info}

    def _observe(self, table: Table) -> tuple[Floats, Masks]:
        observation, mask = table.observe(self.seat)
        if table.done:
            mask[IDLE] = 1
        return observation, mask
