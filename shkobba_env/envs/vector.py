"""The Gymnasium environment as a native vector, which `gymnasium.make_vec` returns."""

from collections.abc import Sequence
from reprlib import repr as brief
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NO_MOVE, NUM_ACTIONS
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import GAME, Floats, Ints, Records
from shkobba_env.envs.gymnasium import read_seat
from shkobba_env.envs.opponents import OtherSeats, forfeit_reward
from shkobba_env.envs.seats import observe_seats
from shkobba_env.envs.single_episode import (
    observation_space,
    open_games,
    opening_position,
    read_options,
)
from shkobba_env.envs.starts import (
    MAX_GAMES,
    check_room,
    move_to_position,
    open_episodes,
    read_starts,
)
from shkobba_env.episodes import Episode, EpisodeKind, Flags, GivenPosition
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.legality import why_not_action
from shkobba_env.game import Game
from shkobba_env.inputs import action_array, generator_for, one_of, read_seed, whole_number
from shkobba_env.render.modes import RENDER_METADATA, read_render_mode, render
from shkobba_env.rules import Rules, rules_to_record
from shkobba_env.stepping import find_moves

_AUTORESETS = tuple(mode.value for mode in AutoresetMode)
_BYTES_A_GAME = 16_000
"""The bounds of the observation space, and the arrays of a step in which every game restarts."""


class ShkobbaVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """Many copies of `ShkobbaEnv` in one array. The opponent moves in all of them at once."""

    metadata = {**RENDER_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        rules: Rules | None = None,
        episode: EpisodeKind = "match",
        render_mode: str | None = None,
        *,
        position: GivenPosition | None = None,
        opponent: Any = None,
        partner: Any = None,
        seat: int | Literal["random"] = 0,
        on_illegal: Literal["forfeit", "raise"] = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.num_envs = whole_number(num_envs, "num_envs", 1, MAX_GAMES)
        check_room(self.num_envs, _BYTES_A_GAME)
        self._episode = Episode.of(episode, rules, position)
        self.rules = self._episode.rules
        self.render_mode = read_render_mode(render_mode)
        autoreset = getattr(autoreset_mode, "value", autoreset_mode)
        autoreset = AutoresetMode(one_of(autoreset, "autoreset_mode", _AUTORESETS))
        self.metadata = {**self.metadata, "autoreset_mode": autoreset}
        self._fixed_seat = read_seat(seat, self.rules)
        self._forfeit = forfeit_reward(on_illegal, self._episode.whole_match)
        self._others = OtherSeats(opponent, partner, self.rules)

        self.single_observation_space = observation_space()
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._games = np.zeros(0, dtype=GAME)
        self._starts = read_starts(self.rules, self.num_envs, (0, 0), 0)
        self._seats = np.full(self.num_envs, self._fixed_seat or 0)
        self._done = np.zeros(self.num_envs, dtype=np.bool_)
        self._payoffs = np.zeros(self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin anew in every game, or only where `options["reset_mask"]` is true.

        With a seed, game `i` is first dealt as `ShkobbaEnv` deals for `seed + i`.
        """
        rows, seeds = self._rows_to_reset(options), self._read_seeds(seed)
        position = opening_position(self._episode, options)
        shuffles = np.empty(len(rows), dtype=np.uint64)
        for index, row in enumerate(rows.tolist()):
            generator = self.np_random if seeds[row] is None else generator_for(seeds[row])
            shuffles[index] = draw_seeds(generator, 1)[0]
            # The games share the generator and the opponent, so only a full reset reseeds them.
            if row == 0 and (first := seeds[0]) is not None and len(rows) == self.num_envs:
                self._np_random, self._np_random_seed = generator, first
                self._others.begin(first)
        self._others.begin(None)

        before = self._games.copy(), self._seats.copy(), self._done.copy(), self._payoffs.copy()
        try:
            self._begin(rows, open_games(self._episode, position, shuffles))
        except BaseException:
            self._games, self._seats, self._done, self._payoffs = before
            raise
        return self._report()

    def step(self, actions: Any) -> tuple[Floats, NDArray[Any], Flags, Flags, dict[str, Any]]:
        self._check_begun()
        if len(self._waiting_for_others()):
            raise ShkobbaError("the opponent has failed to move: call reset() for new games.")
        if self.metadata["autoreset_mode"] is AutoresetMode.DISABLED and self._done.any():
            raise IllegalMoveError(
                f"game {self._done.argmax()} is over, and autoreset is disabled: "
                'call reset(options={"reset_mask": terminated}).'
            )
        actions = action_array(actions)
        moves = find_moves(self._games, np.arange(self.num_envs), actions)
        illegal = (moves == NO_MOVE) & ~self._done
        reasons = [
            why_not_action(self._games[row]["state"], int(actions[row]), f" in game {row}")
            for row in np.flatnonzero(illegal)
        ]
        if reasons and self._forfeit is None:
            raise IllegalMoveError(reasons[0])

        playing = np.flatnonzero(~(self._done | illegal))
        self._restart_finished()
        self._done |= illegal
        self._advance(playing, moves[playing])
        self._let_others_play()

        rewards = np.where(self._seats % 2, 0 - self._payoffs, self._payoffs)
        terminated = self._done.copy()
        ending: dict[str, Any] = {}
        if reasons:
            rewards[illegal] = self._forfeit
            ending = _where(illegal, "illegal_action", reasons)
        observations, infos = self._report()
        infos |= ending
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP and terminated.any():
            ending = _where(terminated, "final_obs", list(observations[terminated]))
            ending |= {"final_info": infos, "_final_info": terminated.copy()}
            self._restart_finished()
            self._let_others_play()
            observations, infos = self._report()
            infos |= ending
        return observations, rewards, terminated, np.zeros_like(terminated), infos

    def action_masks(self) -> Flags:
        """Which actions are legal now, `(num_envs, NUM_ACTIONS)`."""
        self._check_begun()
        return observe_seats(self._games, self._seats, self._done)[1].view(np.bool_)

    def render(self) -> tuple[Any, ...]:
        """Each table as the caller's seat sees it."""
        self._check_begun()
        return tuple(
            render(Game.from_records(self._games[row:][:1]).view(seat), self.render_mode, seat)
            for row, seat in enumerate(self._seats.tolist())
        )

    def close_extras(self, **kwargs: Any) -> None:
        """Close the agents that were loaded from a spec."""
        self._others.close()

    def _read_seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = read_seed(seed) or 0
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise ShkobbaError(f"expected one seed, or {self.num_envs} of them, not {len(seed)}.")
        return [read_seed(each) for each in seed]

    def _rows_to_reset(self, options: Any) -> Ints:
        """Wrappers read `reset_mask` after us, so it is not removed from the options."""
        mask = read_options(options).get("reset_mask")
        if mask is None:
            return np.arange(self.num_envs)
        if not isinstance(mask, np.ndarray) or mask.dtype != bool or mask.shape != self._done.shape:
            raise ShkobbaError(
                f'"reset_mask" must be an array of {self.num_envs} booleans, not {brief(mask)}.'
            )
        if not mask.all():
            self._check_begun()
        return np.flatnonzero(mask)

    def _begin(self, rows: Ints, games: Records) -> None:
        if len(rows) == self.num_envs:
            self._games = games
        else:
            self._games[rows] = games
        self._take_seats(rows)
        self._let_others_play()
        if self._done[rows].any():
            raise ShkobbaError("from this position, an episode ends before the seat moves.")

    def _check_begun(self) -> None:
        if not len(self._games):
            raise ShkobbaError("no game has begun: call reset() first.")

    def _restart_finished(self) -> None:
        rows = np.flatnonzero(self._done)
        # A position from `reset` may have brought rules of its own.
        self._games["state"]["rules"][rows] = rules_to_record(self.rules)
        open_episodes(self._games, self._starts, rows, True)
        move_to_position(self._episode, self._games, rows)
        self._take_seats(rows)

    def _take_seats(self, rows: Ints) -> None:
        self._done[rows], self._payoffs[rows] = False, 0
        if self._fixed_seat is None:
            self._seats[rows] = self.np_random.integers(self.rules.players, size=len(rows))

    def _waiting_for_others(self) -> Ints:
        return np.flatnonzero((self._games["state"]["turn"] != self._seats) & ~self._done)

    def _let_others_play(self) -> None:
        while len(rows := self._waiting_for_others()):
            self._advance(rows, self._others.moves(self._games, rows, self._seats[rows]))

    def _advance(self, rows: Ints, moves: Ints) -> None:
        if len(ended := rows[self._episode.play(self._games, rows, moves)]):
            self._done[ended] = True
            self._payoffs[ended] = self._episode.payoffs(self._games, ended)

    def _report(self) -> tuple[Floats, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = observe_seats(self._games, self._seats, self._done)
        return observations, {"action_mask": masks, "_action_mask": np.ones_like(self._done)}


def _where(rows: Flags, key: str, values: list[Any]) -> dict[str, Any]:
    """An info that only some games have, in Gymnasium's form."""
    column = np.full(len(rows), None, dtype=object)
    for row, value in zip(np.flatnonzero(rows), values, strict=True):
        column[row] = value
    return {key: column, f"_{key}": rows.copy()}
