"""One round as an OpenSpiel game: forty chance nodes shuffle the deck, and the engine plays it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import pyspiel

from shkobba_env.encoding.actions import (
    KEEP_ACTION,
    NO_MOVE,
    NUM_ACTIONS,
    THROW_ACTION,
    action_name,
    action_of,
    move_for,
)
from shkobba_env.engine.cards import DECK_SIZE, NO_CARD, cards_in
from shkobba_env.engine.matches import new_games, play_in_round
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import (
    GAME,
    HAND_SIZE,
    KEPT,
    MAX_POINTS,
    ROUND_MOVES,
    THROWN,
    UNDECIDED,
    UNKNOWN,
    GameRecord,
)
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_action
from shkobba_env.formats.notation import CARD_TEXTS, split_move
from shkobba_env.formats.positions import position_to_dict, view_of
from shkobba_env.game import Game
from shkobba_env.inputs import whole_number
from shkobba_env.openspiel.observer import Observer, described
from shkobba_env.rules import Rules
from shkobba_env.sampled_games import sample_games

CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


def game_type(name: str, most_players: int, parameters: Mapping[str, Any]) -> Any:
    return pyspiel.GameType(
        short_name=name,
        long_name=name.replace("_", " ").title(),
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=most_players,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=dict(parameters),
    )


def game_info(players: int, chance_outcomes: int, length: int) -> Any:
    return pyspiel.GameInfo(
        num_distinct_actions=NUM_ACTIONS,
        max_chance_outcomes=chance_outcomes,
        num_players=players,
        min_utility=-MAX_POINTS,
        max_utility=MAX_POINTS,
        utility_sum=0,
        max_game_length=length,
    )


GAME_TYPE = game_type("python_shkobba", 4, vars(Rules()))


class PythonGame(pyspiel.Game):  # type: ignore[misc]
    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own way of copying a game in Python loses its attributes."""
        return type(self), (self.get_parameters(),)


class ShkobbaGame(PythonGame):
    """The game's parameters are the fields of `Rules`, and a return is the round's margin."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        rules = Rules.from_dict(params or {})
        # For a game in Python, OpenSpiel also bounds the chance nodes by its length.
        info = game_info(rules.players, DECK_SIZE, max(DECK_SIZE, 1 + ROUND_MOVES))
        super().__init__(GAME_TYPE, info, dict(params or {}))
        # Nothing may be dealt before chance has shuffled, so even a round with no cut waits at one.
        games = new_games(replace(rules, cut=True), np.zeros(1, dtype=np.uint64))
        games["state"]["rules"]["cut"] = rules.cut
        self._opening = games.tobytes()

    def new_initial_state(self) -> "ShkobbaState":
        return ShkobbaState(self, self._opening)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        return Observer(iig_obs_type, params)

    def state_for(self, view: Any) -> "ShkobbaState":
        """A state in which the seat to move has this view."""
        return state_from_view(view, seed=0)


class ShkobbaState(pyspiel.State):  # type: ignore[misc]
    """A GAME record, kept as bytes because OpenSpiel clones a state by copying its attributes."""

    def __init__(self, game: ShkobbaGame, record: bytes, *, from_view: bool = False) -> None:
        super().__init__(game)
        self._bytes = bytearray(record)
        self._from_view = from_view
        self._unshuffled = b"" if from_view else bytes(range(DECK_SIZE))
        self._player = self._next_player(self.record["state"])

    @property
    def record(self) -> GameRecord:
        """The round, with every card. It means nothing at a chance node."""
        return np.frombuffer(self._bytes, GAME)[0]

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """The cards that can come next in the deck, from its top down."""
        return [(card, 1 / len(self._unshuffled)) for card in self._unshuffled]

    def returns(self) -> list[float]:
        game = self.record
        first, second = game["result"]["points"].tolist() if self.is_terminal() else (0, 0)
        return [float(first - second), float(second - first)] * (self.num_players() // 2)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "ShkobbaState":
        """A uniformly random state that this player cannot tell from this one.

        It is drawn from the player's view and one number from the sampler, and from nothing else.
        """
        game, chance = self.get_game(), Random(sampler())
        player = whole_number(player, "a player", 0, self.num_players() - 1)
        if self._unshuffled:
            return _after(game, chance.sample(range(DECK_SIZE), self.move_number()))
        views = view_of(self.record, player)
        while True:
            world = sample_games(views, np.array([chance.getrandbits(64)], dtype=np.uint64))[0]
            if self._from_view:
                return ShkobbaState(game, world.tobytes(), from_view=True)
            state = _after(game, [*_shuffle_behind(world, chance), *_actions_behind(world)])
            # An action plays the first card that fits it, so a seat that played 5c held no 5h.
            if np.array_equal(state.record["history"]["moves"], world["history"]["moves"]):
                return state

    def _legal_actions(self, player: int) -> list[int]:
        return sorted({action_of(move) for move in exact_moves(self.record["state"])})

    def _apply_action(self, action: int) -> None:
        game = self.record
        state = game["state"]
        if self._unshuffled:
            self._place(game, action)
        elif (move := move_for(state, action)) == NO_MOVE:
            raise IllegalMoveError(why_not_action(state, action))
        else:
            play_in_round(game, move)
        self._player = self._next_player(state)

    def _place(self, game: GameRecord, card: int) -> None:
        """Make this the deck's next card, and open the round after the last."""
        if not 0 <= card < DECK_SIZE or card not in self._unshuffled:
            raise IllegalMoveError(f"chance outcome {card} is not a card that is still to come.")
        state = game["state"]
        state["deck"][-len(self._unshuffled)] = card
        self._unshuffled = self._unshuffled.replace(bytes([card]), b"")
        if not self._unshuffled:
            state["cut_card"] = state["deck"][0]
            if not state["rules"]["cut"]:
                play_in_round(game, KEEP)
                state["cut_card"], state["cut_choice"] = NO_CARD, UNKNOWN

    def _next_player(self, state: Any) -> int:
        if self._unshuffled:
            return CHANCE
        return TERMINAL if state["round_over"] else int(state["turn"])

    def _action_to_string(self, player: int, action: int) -> str:
        return CARD_TEXTS[action] if player == CHANCE else action_name(action)

    def __str__(self) -> str:
        if self._unshuffled:
            return " ".join(["shuffling:", *(CARD_TEXTS[card] for card in self.history())])
        return described(position_to_dict(self.record))


def state_from_view(view: Any, seed: int | None = None) -> ShkobbaState:
    """A state of `python_shkobba` that agrees with a view, for an OpenSpiel bot to move in.

    The unseen cards are placed at random. The state begins there, so its `history()` is empty.
    """
    world = Game.from_view(view, seed)
    if world.winner is not None:
        raise ShkobbaError(f"nothing is left to play: side {world.winner} has won the match.")
    return ShkobbaState(ShkobbaGame(vars(world.rules)), world.records.tobytes(), from_view=True)


def _after(game: ShkobbaGame, actions: list[int]) -> ShkobbaState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def _shuffle_behind(game: GameRecord, chance: Random) -> list[int]:
    """A random one of the decks that deal this round, which must have all its history."""
    state = game["state"]
    undealt = state["deck"][DECK_SIZE - state["deck_size"] :].tolist()
    if state["cut_choice"] == UNDECIDED:
        return undealt
    players = int(state["rules"]["players"])
    played = [split_move(move)[0] for move in _moves(game)]
    hands = []
    for first in range(0, ROUND_MOVES - len(undealt), deal := HAND_SIZE * players):
        for offset in range(players):
            hand = played[first + offset : first + deal : players]
            if len(hand) < HAND_SIZE:
                hand += cards_in(state["hands"][(state["starter"] + offset) % players])
            hands.append(hand)
    table = sorted(set(range(DECK_SIZE)).difference(undealt, *hands))
    groups = [*hands[:players], table, *hands[players:]]
    deck = [card for cards in groups for card in chance.sample(cards, len(cards))] + undealt

    # The cut card was on top. A thrown one changed places with the table's first.
    if state["cut_choice"] in (KEPT, THROWN):
        place = deal if state["cut_choice"] == THROWN else 0
        _swap(deck, deck.index(state["cut_card"]), place)
        _swap(deck, place, 0)
    return deck


def _actions_behind(game: GameRecord) -> list[int]:
    """The actions of the round so far, with the cut's."""
    cut = {KEPT: [KEEP_ACTION], THROWN: [THROW_ACTION]}.get(int(game["state"]["cut_choice"]), [])
    return cut + [action_of(move) for move in _moves(game)]


def _moves(game: GameRecord) -> list[int]:
    return game["history"]["moves"][: game["history"]["size"]].tolist()


def _swap(deck: list[int], first: int, second: int) -> None:
    deck[first], deck[second] = deck[second], deck[first]
