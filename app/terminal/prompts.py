"""Asking a person for a move. A typing mistake asks again."""

from collections.abc import Callable, Sequence
from copy import copy

from rich.console import Console

from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move, face_of
from shkobba_env.game import Game
from shkobba_env.render.text import in_lines
from shkobba_env.rules import Rules
from shkobba_env.system.text import printable
from shkobba_eval.display.terminal import coloured

HELP = "Type a card (7d, Kh), a move (7d:3s+4h) or a menu number; h for a hint, q to quit."

_SHORT_FORMS = {"k": "keep", "t": "throw"}


class QuitError(Exception):
    """The person has left the table."""


def ask_move(game: Game, out: Console, show_hint: Callable[[], None]) -> Move:
    """Ask for a card and then, if it can capture in several ways, for the capture."""
    legal, rules = game.legal_moves(), game.rules
    choices = _by_card(legal)
    while True:
        labels = (f"[{number}] {_label(moves, rules)}" for number, moves in enumerate(choices, 1))
        out.print(coloured("\n".join(in_lines(labels, out.width, "   "))))
        answer = _read(out)
        if answer in ("h", "hint", "?"):
            show_hint()
            continue
        try:
            moves = _meant(answer, choices, game)
        except ShkobbaError as error:
            out.print(printable(str(error)), style="yellow")
            choices = _by_card(legal)
            continue
        if len(moves) == 1:
            return moves[0]
        out.print("Which capture?")
        choices = [[move] for move in moves]


def _by_card(legal: Sequence[Move]) -> list[list[Move]]:
    groups: dict[str, list[Move]] = {}
    for move in legal:
        groups.setdefault(move.card or str(move), []).append(move)
    return list(groups.values())


def _label(moves: Sequence[Move], rules: Rules) -> str:
    if len(moves) == 1:
        return moves[0].pretty(rules)
    return f"{face_of(moves[0].card or '', rules)} takes … ({len(moves)} ways)"


def _read(out: Console) -> str:
    try:
        answer = out.input("> ").strip().lower()
    except (EOFError, KeyboardInterrupt):
        raise QuitError from None
    except UnicodeDecodeError:
        return ""
    if answer in ("q", "quit", "exit"):
        raise QuitError
    return _SHORT_FORMS.get(answer, answer)


def _meant(answer: str, choices: Sequence[list[Move]], game: Game) -> list[Move]:
    """The legal moves that an answer may stand for."""
    if answer in ("", "help"):
        raise ShkobbaError(HELP)
    if answer.isdecimal() and len(answer) < 5:
        return _numbered(int(answer), choices, game)
    move = Move.parse(answer, game.rules)
    same_card = [each for each in game.legal_moves() if move.card and each.card == move.card]
    if same_card and not move.taken:
        return same_card
    copy(game).play(move)  # If it is illegal, this says why.
    return [move]


def _numbered(number: int, choices: Sequence[list[Move]], game: Game) -> list[Move]:
    """A menu's line, or the card of that value. A number that could be either is refused."""
    is_menu_of_cards = choices == _by_card(game.legal_moves())
    line = list(choices[number - 1 : number]) if number else []
    cards = [moves for moves in choices if (moves[0].card or "")[:-1] == str(number)]
    meant = line + [moves for moves in cards if is_menu_of_cards and moves not in line]
    if not meant:
        raise ShkobbaError(f"The numbers run from 1 to {len(choices)}. {HELP}")
    if len(meant) > 1 and not (line and line[0] in cards):
        names = " or ".join(moves[0].card or "" for moves in meant)
        raise ShkobbaError(f"{number} could mean {names}. Type the card.")
    return meant[0]
