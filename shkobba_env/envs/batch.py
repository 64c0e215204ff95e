"""Many games in step, as plain arrays: the fastest way to play, and to search from Python."""

from collections.abc import Iterable, Mapping
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from reprlib import repr as brief
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shkobba_env.encoding.observations import OBSERVATION_SIZE
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import GAME, NOBODY, UNDECIDED, Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.envs.opponents import Opponent
from shkobba_env.envs.starts import (
    MAX_GAMES,
    Setting,
    check_room,
    move_to_position,
    open_episodes,
    read_starts,
)
from shkobba_env.envs.steps import NO_OFFER, SLOTS, Play, compact_step, recall_moves, usual_step
from shkobba_env.envs.threads import MAX_THREADS
from shkobba_env.episodes import Episode, EpisodeKind, Flags, GivenPosition, last_margins
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_position
from shkobba_env.formats.view_records import as_views
from shkobba_env.game import Game
from shkobba_env.inputs import action_array, generator_for, read_seed, whole_number
from shkobba_env.rules import Rules, rules_from_record
from shkobba_env.sampled_games import sample_games
from shkobba_env.stepping import moves_for, play_moves

# The caller holds one step while the next is made, and a compact step reuses its observations.
_BYTES_A_GAME = {False: 6000, True: 1200}
_BYTES_TO_PLAY_OUT = 1000  # a copy of the game, and a view record
_NO_MOVES = np.zeros(0, dtype=np.int64)

AnyStep: TypeAlias = Any
"""A `Step`, or a `CompactStep` from a compact batch."""


class BatchEnv:
    """A batch of games in which the caller plays every seat.

    `scores` and `starters` say how each episode begins: "random", one value for all the games, or
    one for each. Scores are a pair by side, below the target. With a `position` instead, every
    episode begins there, with the hands and the deck dealt anew.

    A `compact` batch returns a `CompactStep` in place of a `Step`. `threads` share each step's
    games, and change no result.
    """

    def __init__(
        self,
        num_games: int,
        rules: Rules | None = None,
        episode: EpisodeKind = "round",
        seed: int | None = None,
        *,
        scores: Setting = (0, 0),
        starters: Setting = 0,
        position: GivenPosition | None = None,
        compact: bool = False,
        threads: int = 1,
    ) -> None:
        if not isinstance(compact, bool | np.bool_):
            raise ShkobbaError(f"compact must be True or False, not {brief(compact)}.")
        self.compact = bool(compact)
        self.threads = whole_number(threads, "threads", 1, MAX_THREADS)
        self._episode = Episode.of(episode, rules, position)
        self.rules = self._episode.rules
        self._make_room(num_games)
        self._starts = self._read_starts(self.rules, scores, starters)
        # Without a seed it is made on first use, so that copies of a new batch deal differently.
        self._generator = None if read_seed(seed) is None else generator_for(seed)
        self._games: Records | None = None
        self._done: Flags | None = None  # in the latest step, if the games have not moved since
        self._paid: Floats | None = None  # side 0's margins in that step, if it was at a position
        self._margins: Floats | None = None
        """In a search: side 0's margin in each game's first round, or NaN until that has ended."""

    @classmethod
    def from_positions(
        cls, positions: Iterable[Mapping[str, Any]], seed: int | None = None, **settings: Any
    ) -> Self:
        """A batch with one game at each position, which needs no `reset`.

        Each game keeps its position's rules. The seed shuffles the later rounds. The settings are
        the constructor's `episode`, `compact` and `threads`.
        """
        if isinstance(positions, Mapping):
            positions = [positions]
        if not isinstance(positions, Iterable):
            raise ShkobbaError(f"expected a list of positions, not {brief(positions)}.")
        records = bytearray()  # numpy would join records field by field.
        for index, position in enumerate(positions):
            try:
                records += read_position(position).tobytes()
            except ShkobbaError as error:
                raise ShkobbaError(f"position {index}: {error}") from None
        games = np.frombuffer(records, dtype=GAME)
        batch = cls._for(games, "position", 1, seed, settings)
        games["seed"] = draw_seeds(batch._random(), len(games))
        batch._games = games
        return batch

    @classmethod
    def from_views(
        cls, views: Any, worlds: int = 1, seed: int | None = None, **settings: Any
    ) -> Self:
        """A batch of uniformly random worlds, which needs no `reset`.

        Row `v * worlds + w` is world `w` of view `v`: a game with the view's rules and history, in
        which the unseen cards have been placed at random. It depends on that view, `w` and the seed
        alone. The views may be plain data or view records. The settings are as in `from_positions`.
        """
        views, worlds = as_views(views), whole_number(worlds, "worlds", 1, MAX_GAMES)
        batch = cls._for(views, "view", worlds, seed, settings)
        batch._games = sample_games(views, draw_seeds(batch._random(), worlds))
        return batch

    @classmethod
    def _for(
        cls, records: Records, kind: str, each: int, seed: int | None, settings: dict[str, Any]
    ) -> Self:
        """An empty batch with room for `each` games for each GAME or VIEW record."""
        if not len(records):
            raise ShkobbaError(f"a batch needs at least one {kind}.")
        if len(won := np.flatnonzero(records["winner"] != NOBODY)):
            side = records["winner"][won[0]]
            raise ShkobbaError(f"nothing is left to play: side {side} has won in {kind} {won[0]}.")
        rules = rules_from_record(records[0]["state"]["rules"])
        is_endgame = settings.get("episode") == "endgame"  # Its position has rules of its own.
        batch = cls(len(records) * each, None if is_endgame else rules, seed=seed, **settings)
        batch._episode.check_inside(records)
        batch._margins = batch._known_margins()
        return batch

    @property
    def records(self) -> Records:
        """The GAME records behind the batch, for this project's own code. They show every card."""
        if self._games is None:
            raise ShkobbaError("no game has begun: call reset() first.")
        return self._games

    def reset(
        self,
        seed: int | None = None,
        *,
        scores: Setting | None = None,
        starters: Setting | None = None,
    ) -> AnyStep:
        """Begin a new episode in every game. New `scores` or `starters` hold from now on."""
        generator = self._random() if seed is None else generator_for(seed)
        given = self._read_starts(
            self._narrowest_rules(),
            (0, 0) if scores is None else scores,
            0 if starters is None else starters,
        )
        for name, setting in (("scores", scores), ("starter", starters)):
            if setting is not None:
                self._starts[name] = given[name]
        self._generator, seeds = generator, draw_seeds(generator, self.num_games)
        if self._games is None:
            self._games = new_games(self.rules, seeds)
        self._games["seed"] = seeds
        open_episodes(self._games, self._starts, self._rows, False)
        move_to_position(self._episode, self._games, self._rows)
        self._done = self._margins = None
        return self.current()

    def current(self) -> AnyStep:
        """The step of the games as they stand. As after `reset`, nothing is paid or done."""
        return self._step(_NO_MOVES)

    def step(self, actions: ArrayLike) -> AnyStep:
        """Play one action in each game. If any is illegal, this raises and no game changes."""
        moves = self._moves_for(action_array(actions))
        step = self._step(moves) if self._episode.opening is None else self._step_by_episode(moves)
        self._done = step.done.copy()
        if self._margins is not None:
            self._margins = self._known_margins()
        return step

    def views(self) -> Records:
        """The view records of the seats to move, as an agent's `act` takes them."""
        return views_to_move(self.records, self._rows)

    def game(self, index: int) -> Game:
        """A copy of one game, to look at or to play on separately."""
        index = whole_number(index, "a game's index", 0, self.num_games - 1)
        return Game.from_records(self.records.take([index]))

    def copy(self, rows: ArrayLike | slice | None = None) -> Self:
        """A separate batch of all the games, or of these rows, which may repeat."""
        games, chosen = self.records, self._chosen(rows)
        batch = copy(self)
        batch._make_room(len(chosen))
        batch._games, batch._starts = games.take(chosen), self._starts.take(chosen)
        batch._done, batch._margins = None, self._known_margins().take(chosen)
        batch._generator = deepcopy(self._generator)
        batch.rules = rules_from_record(batch._games[0]["state"]["rules"])
        return batch

    def play_out(self, agent: Any = None) -> Floats:
        """Let an agent play every seat to each round's end, and return the margins `(games, 2)`.

        A margin is a side's points less the other's, also where the episode is a match. The
        endgame is played to its own end, and gives what it pays. The agent is an object or a spec,
        and None plays at random. Afterwards each game stands where steps would have left it. If
        the agent fails, no game changes.

        A batch that was made from views or positions, or copied, gives the margins of the rounds
        that it began in: a game whose round a step has ended is not played further. After `reset`,
        that holds only for a round that the latest step ended.
        """
        check_room(self.num_games, _BYTES_TO_PLAY_OUT)
        games, player = self.records.take(self._rows), Opponent(agent, role="agent")
        episode, margins = self._episode, self._known_margins()
        playing = rows = np.flatnonzero(np.isnan(margins))
        play = partial(play_moves, whole_match=True) if episode.whole_match else episode.play
        try:
            player.seed_if_ours(int(draw_seeds(self._random(), 1)[0]))
            while len(rows):
                rows = rows[~play(games, rows, player.moves(games, rows))]
        finally:
            player.close()
        margins_of = last_margins if episode.whole_match else episode.payoffs
        margins[playing] = margins_of(games, playing)
        playing = playing[episode.is_over(games)[playing]]
        open_episodes(games, self._starts, playing, True)
        move_to_position(episode, games, playing)
        self._games, self._done = games, None
        if self._margins is not None:
            self._margins.fill(np.nan)
        self._offers.fill(NO_OFFER)
        return np.column_stack([margins, 0 - margins])

    def _read_starts(self, rules: Rules, scores: Setting, starters: Setting) -> Records:
        starts = read_starts(rules, self.num_games, scores, starters)
        is_usual = not (starts["scores"].any() or starts["starter"].any())
        if self._episode.opening is not None and not is_usual:
            raise ShkobbaError("a position has its own scores and starter, so give no others.")
        return starts

    def _make_room(self, games: int) -> None:
        self.num_games = whole_number(games, "the number of games", 1, MAX_GAMES)
        check_room(self.num_games, _BYTES_A_GAME[self.compact])
        self._rows = np.arange(self.num_games)
        self._offers = np.full((self.num_games, SLOTS), NO_OFFER)
        self._observations = np.empty((self.num_games * self.compact, OBSERVATION_SIZE), np.uint8)

    def _random(self) -> np.random.Generator:
        if self._generator is None:
            self._generator = generator_for(None)
        return self._generator

    def _narrowest_rules(self) -> Rules:
        """The fewest players and the lowest target of any game: a start must suit them all."""
        if self._games is None:
            return self.rules
        rules = self._games["state"]["rules"]
        return replace(self.rules, players=rules["players"].min(), target=rules["target"].min())

    def _chosen(self, rows: Any) -> Ints:
        try:
            return self._rows if rows is None else self._rows[rows,].reshape(-1)
        except (IndexError, TypeError, ValueError):
            raise ShkobbaError(
                f"rows must be whole numbers from 0 to {self.num_games - 1}, a slice, "
                f"or one boolean a game, not {brief(rows)}."
            ) from None

    def _known_margins(self) -> Floats:
        """Side 0's margins in the rounds that `play_out` need not play, and NaN elsewhere."""
        unknown = np.full(self.num_games, np.nan, dtype=np.float32)
        margins = unknown if self._margins is None else self._margins.copy()
        if (ended := self._done) is not None:
            if self._episode.whole_match:  # A round has just ended if the next one has had no move.
                state = self.records["state"]
                uncut = (state["cut_choice"] == UNDECIDED) | ~state["rules"]["cut"]
                ended = ended | (uncut & (self.records["history"]["size"] == 0))
            rows = np.flatnonzero(ended & np.isnan(margins))
            paid = self._paid
            margins[rows] = last_margins(self.records, rows) if paid is None else paid[rows]
        return margins

    def _moves_for(self, actions: NDArray[Any]) -> Ints:
        if actions.shape == self._rows.shape and actions.dtype.kind in "iu":
            moves = recall_moves(self.records, self._offers, actions.astype(np.int64), self.threads)
            if moves is not None:
                return moves
        return moves_for(self.records, self._rows, actions)  # It says what is wrong.

    def _step(self, moves: Ints) -> AnyStep:
        play = Play(self.records, self._starts, moves, self._episode.whole_match, self._offers)
        if self.compact:
            return compact_step(play, self.threads, self._observations)
        return usual_step(play, self.threads)

    def _step_by_episode(self, moves: Ints) -> AnyStep:
        """A step in several passes, since the kernels of `_step` know no positions or endgames."""
        episode, games = self._episode, self.records
        ended = np.flatnonzero(done := episode.play(games, self._rows, moves))
        paid = np.zeros(self.num_games, dtype=np.float32)
        if len(ended):
            paid[ended] = episode.payoffs(games, ended)
            open_episodes(games, self._starts, ended, True)
            move_to_position(episode, games, ended)
        self._paid = None if episode.whole_match else paid
        return self.current()._replace(reward=np.column_stack([paid, 0 - paid]), done=done)
