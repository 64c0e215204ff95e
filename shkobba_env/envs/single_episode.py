"""One episode of one Game: what the PettingZoo and Gymnasium environments share."""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

import numpy as np
from gymnasium import spaces

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.observations import OBSERVATION, OBSERVATION_SIZE
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.records import Floats, Records, Seeds
from shkobba_env.envs.episodes import Masks, payoff, read_unfinished, write_for_seat
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game
from shkobba_env.rules import Rules


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(0, 1, (OBSERVATION_SIZE,), dtype=np.float32)


def read_options(options: Any) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise ShkobbaError(f"the options of reset must be a dict, not {brief(options)}.")
    return options or {}


def opening_position(rules: Rules, options: Any) -> Records | None:
    """The GAME record of the position in the options of `reset`, if they have one."""
    position = read_options(options).get("position")
    if position is None:
        return None
    own, games = read_unfinished(position)
    if own.players != rules.players:
        raise ShkobbaError(
            f"the position has {own.players} players, but the environment has "
            f"{rules.players}. Make it with rules=Rules(players={own.players})."
        )
    return games


def open_games(rules: Rules, position: Records | None, seeds: Seeds) -> Records:
    """A GAME record for each seed: a new match, or the position with that seed's later rounds."""
    if position is None:
        return new_games(rules, seeds)
    games = position.repeat(len(seeds))
    games["seed"] = seeds
    return games


class Episode:
    """A Game, and whether the match or the round that counts as the episode is over."""

    def __init__(self, records: Records, whole_match: bool) -> None:
        self.game = Game.from_records(records)
        self.done = False
        self._whole_match = whole_match

    def play_action(self, action: Any) -> None:
        self.game.play_action(action)
        self._notice_end()

    def play(self, move: Move) -> None:
        self.game.play(move)
        self._notice_end()

    def _notice_end(self) -> None:
        self.done = self.game.winner is not None if self._whole_match else bool(self.game.rounds)

    def reward(self, seat: int) -> float:
        """What the episode has paid a seat: nothing until it is done."""
        paid = payoff(self.game.records[0], self._whole_match) if self.done else 0
        return float(-paid if seat % 2 else paid)

    def observe(self, seat: int) -> tuple[Floats, Masks]:
        observation = np.empty(OBSERVATION_SIZE, dtype=np.float32)
        mask = np.empty(NUM_ACTIONS, dtype=np.int8)
        _observe(self.game.records, seat, not self.done, observation.view(OBSERVATION), mask)
        return observation, mask


def running(episode: Episode | None) -> Episode:
    if episode is None:
        raise ShkobbaError("no game has begun: call reset() first.")
    return episode


@kernel
def _observe(games: Records, seat: int, playing: bool, observations: Records, mask: Masks) -> None:
    write_for_seat(games[0].state, seat, playing, observations[0], mask)
