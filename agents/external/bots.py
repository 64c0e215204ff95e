"""Other people's bots: they take one view at a time as plain data, and name exact cards."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.records import Ints, Records, View
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_move
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.formats.view_records import as_views
from shkobba_env.rules import rules_from_record


class BotError(ShkobbaError):
    """A bot gave no legal move. None is ever made up for it."""


class NoAnswerError(Exception):
    """What a bot did instead of answering, to follow its name in a sentence."""


class ExternalBot(Agent):
    """Checks every answer, and stops the bot at the first that is not a legal move."""

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name = name
        super().__init__(seed)

    @abstractmethod
    def ask(self, view: dict[str, Any]) -> Any:
        """The bot's move, unchecked. Raises NoAnswerError."""

    def last_words(self) -> str:
        """What the bot left that may explain its failure, once it is closed."""
        return ""

    def moves(self, views: Records) -> Ints:
        """The exact cards, which `act` can give only up to the plain suits."""
        views = as_views(views, to_move=True)
        return np.array([self._checked_move(view) for view in views], dtype=np.int64)

    def act(self, views: Records) -> Ints:
        return actions_of(self.moves(views))

    def _lone_move(self, views: Records) -> int:
        return self._checked_move(views[0])

    def _checked_move(self, view: View) -> int:
        with self._blamed(view):
            return self._legal_move(self.ask(view_to_dict(view)), view)

    def _legal_move(self, answer: Any, view: View) -> int:
        move = Move.parse(answer, rules_from_record(view["state"]["rules"])).code
        if move not in exact_moves(view["state"]):
            raise NoAnswerError(f"made an illegal move: {why_not_move(view['state'], move)}")
        return move

    @contextmanager
    def _blamed(self, view: View) -> Iterator[None]:
        """Stop the bot at a fault, and show the view."""
        try:
            yield
            return
        except NoAnswerError as error:
            fault = str(error)
        except ShkobbaError as error:
            fault = f"did not name a move: {error}"
        with suppress(BotError):  # The first fault is the one to report.
            self.close()
        shown = json.dumps(view_to_dict(view))
        raise BotError(
            f'the bot "{self.name}" {fault}\nThe view was:\n{shown}\n{self.last_words()}'.rstrip()
        ) from None


def actions_of(moves: Ints) -> Ints:
    return np.array([action_of(move) for move in moves.tolist()], dtype=np.int64)
