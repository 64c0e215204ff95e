"""The endgame as an OpenSpiel game, small enough for tabular methods.

Two chance nodes deal a hand each, and six moves follow. Hands and moves that differ only in plain
suits are one, so an information state is a seat's hand and the actions so far.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, combinations, islice
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, action_name, action_of
from shkobba_env.endgame.last_deal import LAST_DEAL
from shkobba_env.endgame.positions import DEFAULT_POSITION
from shkobba_env.engine.cards import DECK_SIZE, VALUES, cards_in
from shkobba_env.engine.records import HAND_SIZE, GameRecord, Records
from shkobba_env.episodes import Episode
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.json_input import parse_json
from shkobba_env.formats.legality import exact_moves
from shkobba_env.formats.notation import CARD_TEXTS
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import whole_number
from shkobba_env.openspiel.game import CHANCE, TERMINAL, PythonGame, game_info, game_type
from shkobba_env.openspiel.observer import SeatObserver
from shkobba_env.stepping import moves_for

ENDGAME_TYPE = game_type("python_shkobba_endgame", 2, {"position": DEFAULT_POSITION})

_KINDS = 2 * VALUES  # A card's kind is the number of the action that lays it.
_ROW = np.zeros(1, dtype=np.int64)
_name = cache(action_name)
_HANDS = comb(2 * LAST_DEAL, HAND_SIZE)


class EndgameGame(PythonGame):
    """The parameter `position` is a position's JSON, its file, or the name of one that we ship."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        given = (params or {}).get("position", DEFAULT_POSITION)
        if is_json := given.lstrip().startswith("{"):
            given = parse_json(given.replace(";", ","))
        self.episode = Episode.of("endgame", position=given)
        if is_json:  # OpenSpiel saves a game as text in which commas part the parameters.
            given = json.dumps(self.episode.position, separators=(";", ":"))
        super().__init__(ENDGAME_TYPE, game_info(2, _HANDS, LAST_DEAL), {"position": given})
        self._position = json.dumps(self.episode.position)

    def new_initial_state(self) -> "EndgameState":
        return EndgameState(self, self._position)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "EndgameObserver":
        return EndgameObserver(iig_obs_type, params)

    def state_for(self, view: Any) -> "EndgameState":
        """A state in which the seat to move has this view, but for the plain suits."""
        (record,) = as_views(view, to_move=True)
        own, history = record["state"], record["history"]
        first = max(0, history["size"] - LAST_DEAL + own["in_hands"])
        moves = history["moves"][first : history["size"]].tolist()
        held = [cards_in(own["hands"][seat]) for seat in range(2)]
        for number, move in enumerate(moves):
            held[(own["starter"] + number) % 2].append(move >> DECK_SIZE)

        (_, unseen, hands), state = _opening(self._position), self.new_initial_state()
        spare = (Counter(_kinds(unseen)) - Counter(_kinds(chain(*held)))).elements()
        with suppress(ValueError):  # The view has other cards or other moves.
            for cards in held:
                hand = sorted([*_kinds(cards), *islice(spare, HAND_SIZE - len(cards))])
                state.apply_action(hands.index(tuple(hand)))
            for move in moves:
                state.apply_action(action_of(move))
            if _public(state.record["state"]) == _public(own):
                return state
        raise ShkobbaError(
            "this policy plays only the endgame from its game's position, with all the moves of "
            'the deal. Give `episode="endgame"`, and that `position`.'
        )


class EndgameState(pyspiel.State):  # type: ignore[misc]
    """It holds only two strings, because OpenSpiel clones a state by copying its attributes."""

    def __init__(self, game: EndgameGame, position: str) -> None:
        super().__init__(game)
        self._position, self._path = position, ""

    @property
    def node(self) -> "_Node":
        return _node(self._position, self._path)

    @property
    def record(self) -> GameRecord:
        """One of the games that this state stands for. It means nothing at a chance node."""
        return _games_after(self._position, self._path)[0]

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """The hands for seat 0, and then for seat 1."""
        return list(zip(self.node.actions, self.node.chances, strict=True))

    def returns(self) -> list[float]:
        return [self.node.payoff, 0 - self.node.payoff]

    def known_to(self, player: int) -> tuple[list[int], list[int]]:
        """The kinds of the cards that a player was dealt, and the actions so far."""
        steps = list(map(ord, self._path))
        dealt = steps[whole_number(player, "a player", 0, 1) :][:1]
        hand = _opening(self._position)[2][dealt[0]] if dealt else ()
        return list(hand), steps[2:]

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.actions)

    def _apply_action(self, action: int) -> None:
        if action not in self.node.actions:
            raise IllegalMoveError(f"action {action} is not one of {list(self.node.actions)}.")
        self._path += chr(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return _names(_opening(self._position)[2][action] if player == CHANCE else [action])

    def __str__(self) -> str:
        (first, actions), (second, _) = self.known_to(0), self.known_to(1)
        return f"hands: {_names(first)} | {_names(second)}\nmoves: {_names(actions)}"


class EndgameObserver(SeatObserver):
    """A seat's whole information state, which is also its observation. Cards count by kind."""

    def __init__(self, kind: Any, params: Any) -> None:
        shapes = {"seat": (2,), "hand": (_KINDS,), "moves": (LAST_DEAL, 2, _KINDS)}
        super().__init__(kind, params, shapes)

    def set_from(self, state: EndgameState, player: int) -> None:
        hand, actions = state.known_to(player)
        self.tensor.fill(0)
        self.dict["seat"][player] = 1
        np.add.at(self.dict["hand"], hand, 1)
        for (played, taken), action in zip(self.dict["moves"], actions, strict=False):
            played[_kind(ACTION_CARD[action])] = 1
            np.add.at(taken, list(_kinds(cards_in(ACTION_TAKEN[action]))), 1)

    def string_from(self, state: EndgameState, player: int) -> str:
        hand, actions = state.known_to(player)
        return f"seat: {player}\ndealt: {_names(hand)}\nmoves: {_names(actions)}"


class _Node(NamedTuple):
    player: int
    actions: Sequence[int] = ()
    chances: Sequence[float] = ()
    payoff: float = 0.0


@lru_cache(maxsize=16)
def _opening(position: str) -> tuple[Episode, list[int], list[tuple[int, ...]]]:
    """The episode, the unseen cards, and every hand by its kinds: a chance outcome is its place."""
    data = json.loads(position)
    unseen = sorted(map(CARD_TEXTS.index, chain(*data["hands"], data["deck"])))
    hands = sorted(set(combinations(_kinds(unseen), HAND_SIZE)))
    return Episode.of("endgame", position=data), unseen, hands


@lru_cache(maxsize=1 << 19)  # The usual position's whole tree, in about 100 MB.
def _node(position: str, path: str) -> _Node:
    """What follows a path, which has a character for each chance outcome and action."""
    episode, unseen, hands = _opening(position)
    if len(path) < 2:
        left = Counter(_kinds(unseen)) - Counter(hands[ord(path)] if path else ())
        dealt = list(map(hands.index, combinations(sorted(left.elements()), HAND_SIZE)))
        outcomes, ways = np.unique(dealt, return_counts=True)
        return _Node(CHANCE, outcomes.tolist(), (ways / len(dealt)).tolist())
    games = _games_after(position, path)
    if episode.is_over(games)[0]:
        return _Node(TERMINAL, payoff=float(episode.payoffs(games, _ROW)[0]))
    state = games[0]["state"]
    return _Node(int(state["turn"]), sorted(set(map(action_of, exact_moves(state)))))


@lru_cache(maxsize=1024)
def _games_after(position: str, path: str) -> Records:
    """An array of one GAME record, in which the lowest cards stand for their kinds."""
    episode, unseen, hands = _opening(position)
    if len(path) > 2:
        games = _games_after(position, path[:-1]).take(_ROW)
        episode.play(games, _ROW, moves_for(games, _ROW, np.array([ord(path[-1])])))
        return games
    games, left = episode.deal(np.zeros(1, dtype=np.uint64)), list(unseen)
    for seat, outcome in enumerate(path):
        hand = [left.pop(_kinds(left).index(kind)) for kind in hands[ord(outcome)]]
        games["state"]["hands"][0, seat] = sum(1 << card for card in hand)
    games["state"]["deck"][0, -len(left) :] = left
    return games


def _public(state: Any) -> tuple[Any, ...]:
    piles = (_kinds(cards_in(cards)) for cards in (state["table"], *state["piles"]))
    return *piles, state["turn"], state["deck_size"], *state["shkobbas"]


def _kind(card: int) -> int:
    return 2 * (card // 4) + (card % 4 > 0)


def _kinds(cards: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(map(_kind, cards)))


def _names(actions: Iterable[int]) -> str:
    return " ".join(map(_name, actions))
