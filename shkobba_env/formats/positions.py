"""Positions and views as plain data, to and from the engine's records."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from reprlib import repr as brief
from typing import Any, TypeVar

import numpy as np

from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.clues import rebuild_clues
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.moves import MAX_LEGAL_MOVES
from shkobba_env.engine.records import (
    GAME,
    HAND_SIZE,
    KEPT,
    MAX_SHKOBBAS,
    NOBODY,
    ROUND_MOVES,
    THROWN,
    UNDECIDED,
    UNKNOWN,
    VIEW,
    GameRecord,
    Records,
    View,
)
from shkobba_env.engine.rounds import hand_size
from shkobba_env.engine.scoring import match_winner, score_round
from shkobba_env.engine.views import write_view
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_move
from shkobba_env.formats.notation import (
    CARD_TEXTS,
    card_texts,
    move_text,
    parse_card,
    parse_cards,
    parse_moves,
)
from shkobba_env.formats.validation import Draft, check_draft, check_winner
from shkobba_env.inputs import one_of, whole_number
from shkobba_env.rules import Rules, as_rules, rules_from_record

MAX_SCORE = 10_000
"""The highest score that is read. Only a close match passes the target, and a score is an int16."""
MAX_ROUND = 1_000_000

_CHOICES = {"keep": KEPT, "throw": THROWN}
_CHOICE_TEXTS = {choice: text for text, choice in _CHOICES.items()}
_STATE_FIELDS = (
    *("table", "piles", "scores", "shkobbas", "deck_size", "starter", "turn"),
    *("last_capturer", "cut_card", "cut_choice", "round_over"),
)

_SHARED_KEYS = ("scores", "shkobbas", "starter", "turn", "table", "piles", "last_capturer")
_REQUIRED_KEYS = {
    "position": ("hands", "deck", *_SHARED_KEYS),
    "view": ("seat", "hand", "hand_sizes", "deck_size", *_SHARED_KEYS),
}
_KNOWN_KEYS = {"rules", "round", "winner", "cut", "moves", "legal"}.union(*_REQUIRED_KEYS.values())

MISTAKEN_KEYS = {
    "moves": ("moves", "move", "history", "movehistory", "movelist", "movesplayed", "lastmoves"),
    "cut": ("cut", "cutcard"),
    "rules": (
        *("rules", "rule", "target", "winby", "lastcardshkobba"),
        *("cutshown", "tendiamondswins", "queeniseight"),
    ),
}
"""For each optional key that affects play, what an app may write by mistake in its place.

They are compared in lower case, without `_` or `-`. Any other unknown key is the app's own.
"""

Item = TypeVar("Item")


def position_to_dict(game: GameRecord) -> dict[str, Any]:
    """The position of a GAME record."""
    state = game["state"]
    return _shared_to_dict(game) | {
        "hands": [card_texts(hand) for hand in state["hands"][: state["rules"]["players"]]],
        "deck": [CARD_TEXTS[card] for card in state["deck"][DECK_SIZE - state["deck_size"] :]],
    }


def view_to_dict(view: View) -> dict[str, Any]:
    """The view that a view record holds, as plain data."""
    state, seat = view["state"], int(view["seat"])
    return _shared_to_dict(view) | {
        "seat": seat,
        "hand": card_texts(state["hands"][seat]),
        "hand_sizes": [hand_size(state, other) for other in range(state["rules"]["players"])],
        "deck_size": int(state["deck_size"]),
        "legal": [move_text(move) for move in exact_moves(state)] if seat == state["turn"] else [],
    }


def view_of(game: GameRecord, seat: int) -> Records:
    """An array of one view record: what this seat may know of a GAME record."""
    views = np.zeros(1, dtype=VIEW)
    write_view(game, seat, views[0])
    return views


def side_or_none(side: int) -> int | None:
    return None if side == NOBODY else int(side)


def _shared_to_dict(record: GameRecord | View) -> dict[str, Any]:
    state, history = record["state"], record["history"]
    cut = {
        "card": None if state["cut_card"] == NO_CARD else CARD_TEXTS[state["cut_card"]],
        "choice": _CHOICE_TEXTS.get(state["cut_choice"]),
    }
    return {
        "rules": rules_from_record(state["rules"]).to_dict(),
        "round": int(record["round"]),
        "winner": side_or_none(record["winner"]),
        "scores": state["scores"].tolist(),
        "shkobbas": state["shkobbas"].tolist(),
        "starter": int(state["starter"]),
        "turn": int(state["turn"]),
        "cut": None if state["cut_choice"] == UNKNOWN else cut,
        "table": card_texts(state["table"]),
        "piles": [card_texts(pile) for pile in state["piles"]],
        "last_capturer": side_or_none(state["last_capturer"]),
        "moves": [move_text(move) for move in history["moves"][: history["size"]].tolist()],
    }


def read_rules(data: Mapping[str, Any], house: Rules | None = None) -> Rules:
    """The rules of a position, a view or a game record."""
    usual = as_rules(None, house)
    return _optional(data, "rules", lambda value: as_rules(_object(value), house), usual)


def read_position(data: Mapping[str, Any], seed: int = 0) -> Records:
    """An array of one GAME record, from a position. The seed shuffles later rounds."""
    shared = _read_shared(data, "position")
    rules = shared["rules"]
    hands = _each(data, "hands", partial(_cards, rules), rules.players)
    deck = _field(data, "deck", partial(_ordered_cards, rules))
    games = _to_records(
        Draft(
            **shared,
            hands=dict(enumerate(hands)),
            hand_sizes=[hand.bit_count() for hand in hands],
            deck=deck,
            deck_size=len(deck),
        )
    )
    games["seed"] = seed
    rebuild_clues(games[0]["state"], games[0]["history"])
    return games


def read_view(data: Mapping[str, Any], house: Rules | None = None) -> Records:
    """An array of one view record, from a view. Whatever does not fit together is refused.

    The `house` rules hold where the view names none.
    """
    shared = _read_shared(data, "view", house)
    players = shared["rules"].players
    seat = _field(data, "seat", _up_to(players - 1))
    draft = Draft(
        **shared,
        hands={seat: _field(data, "hand", partial(_cards, shared["rules"]))},
        hand_sizes=_each(data, "hand_sizes", _up_to(HAND_SIZE), players),
        deck=None,
        deck_size=_field(data, "deck_size", _up_to(DECK_SIZE)),
    )
    views = _blank(VIEW)
    _finish_view(_to_records(draft), seat, views)
    return views


def read_legal(data: Any, views: Records) -> list[int] | None:
    """The legal moves that a view's `legal` lists, or None if it rules none out.

    `views` is that view as it was read. A view record lists nothing.
    """
    if not isinstance(data, Mapping) or data.get("legal") is None:
        return None
    state = views[0]["state"]
    read = partial(_moves, rules_from_record(state["rules"]), most=MAX_LEGAL_MOVES)
    listed, legal = _field(data, "legal", read), exact_moves(state)
    if not (allowed := [move for move in legal if move in listed]):
        reason = why_not_move(state, listed[0]) if listed else "it is empty."
        raise ShkobbaError(f'"legal" has no move that the rules allow: {reason}')
    return allowed if len(allowed) < len(legal) else None


@kernel
def _finish_view(games: Records, seat: int, views: Records) -> None:
    """It takes arrays of one, which pass from Python to numba far faster than single records."""
    rebuild_clues(games[0].state, games[0].history)
    write_view(games[0], seat, views[0])


def _blank(dtype: np.dtype[np.void]) -> Records:
    """A quick `np.zeros(1, dtype)`."""
    return np.frombuffer(bytearray(dtype.itemsize), dtype)


def _check_keys(data: Any, kind: str) -> None:
    if not isinstance(data, Mapping):
        raise ShkobbaError(f"a {kind} must be a JSON object, not {brief(data)}.")
    if missing := [f'"{key}"' for key in _REQUIRED_KEYS[kind] if key not in data]:
        *others, last = missing
        raise ShkobbaError(
            f"{', '.join(others)} and {last} are missing." if others else f"{last} is missing."
        )
    for key in [key for key in data if key not in _KNOWN_KEYS and data[key] is not None]:
        spelling = str(key).lower().replace("_", "").replace("-", "")
        for meant, mistakes in MISTAKEN_KEYS.items():
            if spelling in mistakes and meant not in data:
                raise ShkobbaError(
                    f'"{key}" would be ignored. Did you mean "{meant}"? '
                    f'If "{key}" is your own key, give "{meant}" too, even as null.'
                )


def _read_shared(data: Any, kind: str, house: Rules | None = None) -> dict[str, Any]:
    _check_keys(data, kind)
    rules = read_rules(data, house)
    cut_card, cut_choice = _optional(data, "cut", partial(_cut, rules), (NO_CARD, UNKNOWN))
    seat = _up_to(rules.players - 1)
    return {
        "rules": rules,
        "round": _optional(data, "round", _up_to(MAX_ROUND), 0),
        "winner": _optional(data, "winner", _side, NOBODY),
        "scores": _each(data, "scores", _up_to(MAX_SCORE), 2),
        "shkobbas": _each(data, "shkobbas", _up_to(MAX_SHKOBBAS), 2),
        "starter": _field(data, "starter", seat),
        "turn": _field(data, "turn", seat),
        "cut_card": cut_card,
        "cut_choice": cut_choice,
        "table": _field(data, "table", partial(_cards, rules)),
        "piles": _each(data, "piles", partial(_cards, rules), 2),
        "last_capturer": _field(data, "last_capturer", _side),
        "moves": _optional(data, "moves", partial(_moves, rules), list[int]()),
    }


def _to_records(draft: Draft) -> Records:
    """An array of one GAME record, checked, but still without its clues."""
    # Once cards are dealt, a cut with neither card nor choice is simply unknown.
    if not draft.at_cut and (draft.cut_card, draft.cut_choice) == (NO_CARD, UNDECIDED):
        draft = replace(draft, cut_choice=UNKNOWN)
    check_draft(draft)

    games = _blank(GAME)
    game = games[0]
    state, history = game["state"], game["history"]
    for name in _STATE_FIELDS:
        state[name] = getattr(draft, name)
    state["rules"] = tuple(vars(draft.rules).values())
    for seat, hand in draft.hands.items():
        state["hands"][seat] = hand
    state["in_hands"] = sum(draft.hand_sizes)
    if draft.deck:
        state["deck"][DECK_SIZE - draft.deck_size :] = draft.deck
    history["moves"][: len(draft.moves)] = draft.moves
    history["size"] = len(draft.moves)

    game["round"], game["winner"] = draft.round, NOBODY
    if draft.round_over:
        score_round(state, game["result"])
        game["winner"] = match_winner(state, game["result"])
    check_winner(draft, game["winner"])
    return games


def _field(data: Mapping[str, Any], key: str, read: Callable[[Any], Item]) -> Item:
    try:
        return read(data[key])
    except ShkobbaError as error:
        raise ShkobbaError(f'"{key}": {error}') from None


def _optional(
    data: Mapping[str, Any], key: str, read: Callable[[Any], Item], default: Item
) -> Item:
    return default if data.get(key) is None else _field(data, key, read)


def _each(data: Mapping[str, Any], key: str, read: Callable[[Any], Item], size: int) -> list[Item]:
    """A list with one entry for each side or each seat."""
    return _field(data, key, lambda value: list(map(read, _list(value, size, size))))


def _list(value: Any, least: int, most: int) -> list[Any]:
    if not isinstance(value, (list, tuple)):
        raise ShkobbaError(f"expected a list, not {brief(value)}.")
    if not least <= len(value) <= most:
        wanted = most if least == most else f"at most {most}"
        raise ShkobbaError(f"expected {wanted} entries, not {len(value)}.")
    return list(value)


def _object(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ShkobbaError(f"expected a JSON object, not {brief(value)}.")
    return value


@cache
def _up_to(most: int) -> Callable[[Any], int]:
    return lambda value: whole_number(value, "it", 0, most)


def _side(value: Any) -> int:
    return NOBODY if value is None else whole_number(value, "a side", 0, 1)


def _cards(rules: Rules, value: Any) -> int:
    # One card too many is let in, so that the message can name the one that is there twice.
    return parse_cards(_list(value, 0, DECK_SIZE + 1), rules)


def _ordered_cards(rules: Rules, value: Any) -> list[int]:
    _cards(rules, value)
    return [parse_card(text, rules) for text in value]


def _moves(rules: Rules, value: Any, most: int = ROUND_MOVES) -> list[int]:
    return parse_moves(_list(value, 0, most), rules)


def _cut(rules: Rules, value: Any) -> tuple[int, int]:
    cut = _object(value)
    card = _optional(cut, "card", partial(parse_card, rules=rules), NO_CARD)
    return card, _optional(cut, "choice", _choice, UNDECIDED)


def _choice(value: Any) -> int:
    text = value.strip().lower() if isinstance(value, str) else value
    return _CHOICES[one_of(text, "it", tuple(_CHOICES))]
