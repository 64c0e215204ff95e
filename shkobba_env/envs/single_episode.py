"""One episode of one Game: what the PettingZoo and Gymnasium environments share."""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

import numpy as np
from gymnasium import spaces

from shkobba_env.encoding.actions import NUM_ACTIONS, move_for
from shkobba_env.encoding.observations import OBSERVATION, OBSERVATION_SIZE
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import GAME, Floats, Records, Seeds
from shkobba_env.envs.seats import Masks, write_for_seat
from shkobba_env.episodes import Episode, read_unfinished
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game
from shkobba_env.inputs import action_number

ONLY_ROW = np.zeros(1, dtype=np.int64)


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(0, 1, (OBSERVATION_SIZE,), dtype=np.float32)


def read_options(options: Any) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise ShkobbaError(f"the options of reset must be a dict, not {brief(options)}.")
    return options or {}


def opening_position(episode: Episode, options: Any) -> Records | None:
    """The GAME record of the position in the options of `reset`, if they have one."""
    position = read_options(options).get("position")
    if position is None:
        return None
    games = read_unfinished(position)
    if (players := games["state"]["rules"]["players"][0]) != episode.rules.players:
        raise ShkobbaError(
            f"the position has {players} players, but the environment has "
            f"{episode.rules.players}. Make it with rules=Rules(players={players})."
        )
    episode.check_inside(games)
    return games


def open_games(episode: Episode, position: Records | None, seeds: Seeds) -> Records:
    """A GAME record for each seed: a new episode, or the position with that seed's later rounds."""
    if position is None:
        return episode.deal(seeds)
    games = position.repeat(len(seeds))
    games["seed"] = seeds
    return games


class Table:
    """One episode in play. Its Game goes on into the next round, which no seat is shown."""

    def __init__(self, episode: Episode, records: Records) -> None:
        self.game = self.shown = Game.from_records(records)
        self.done = False
        self._episode, self._paid = episode, 0.0

    def play_action(self, action: Any) -> None:
        before = bytearray(self.game.records.tobytes())
        self.game.play_action(action)
        if self._is_over():
            games = np.frombuffer(before, GAME)
            self._end(games, move_for(games[0]["state"], action_number(action)))

    def play(self, move: Move) -> None:
        before = bytearray(self.game.records.tobytes())
        self.game.play(move)
        if self._is_over():
            self._end(np.frombuffer(before, GAME), move.code)

    def _is_over(self) -> bool:
        if self._episode.kind == "endgame":
            return bool(self._episode.is_over(self.game.records)[0])
        return self.game.winner is not None if self._episode.whole_match else bool(self.game.rounds)

    def _end(self, games: Records, move: int) -> None:
        """Make the last move again in a copy from before it, which stops where the episode does."""
        self._episode.play(games, ONLY_ROW, np.array([move]))
        self.done, self.shown = True, Game.from_records(games)
        self._paid = float(self._episode.payoffs(games, ONLY_ROW)[0])

    def reward(self, seat: int) -> float:
        """What the episode has paid a seat: nothing until it is done."""
        return 0 - self._paid if seat % 2 else self._paid

    def observe(self, seat: int) -> tuple[Floats, Masks]:
        observation = np.empty(OBSERVATION_SIZE, dtype=np.float32)
        mask = np.empty(NUM_ACTIONS, dtype=np.int8)
        _observe(self.shown.records, seat, not self.done, observation.view(OBSERVATION), mask)
        return observation, mask


def running(table: Table | None) -> Table:
    if table is None:
        raise ShkobbaError("no game has begun: call reset() first.")
    return table


@kernel
def _observe(games: Records, seat: int, playing: bool, observations: Records, mask: Masks) -> None:
    write_for_seat(games[0].state, seat, playing, observations[0], mask)
