"""Users' Python objects as agents: `py:` specs, and any object with `choose(view)`."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.external.bots import BotError, ExternalBot, NoAnswerError
from shkobba_agents.importing import folders
from shkobba_agents.importing.user_code import find, signature
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.formats.view_records import as_views

_FRAMES_SHOWN = 5

_turn_to_run = threading.RLock()


def find_bot(target: str) -> tuple[Any, Callable[[Any, int | None], Agent]]:
    """What `package.module:Class` or `file.py:Class` names, and how to start that with a seed."""
    name = f"py:{target}"
    module, _, attribute = target.rpartition(":")
    if not module or not attribute:
        raise BotError(f'write "{name}" as py:package.module:Class or py:path/to/file.py:Class.')
    found = _guarded(name, lambda: find(module, attribute))
    made = found if inspect.isclass(found) else signature(found).return_annotation
    is_agent = inspect.isclass(made) and issubclass(made, Agent)
    return found, partial(_make if is_agent else PythonBot, name)


def as_agent(thing: Any, name: str) -> Agent:
    """A caller's own object as an agent: an `Agent`, or anything with `act` or `choose`."""
    if isinstance(thing, type):
        raise ShkobbaError(f"an agent is an object, not its class: write {thing.__name__}().")
    if isinstance(thing, Agent):
        return thing
    if hasattr(thing, "act") and (hasattr(thing, "reseed") or not hasattr(thing, "choose")):
        return _Acting(thing)
    if hasattr(thing, "choose"):
        return _Choosing(thing, name)
    raise ShkobbaError(
        f'an agent is a spec such as "hard", an Agent or an object with choose(view), not '
        f"{brief(thing)}. For a function or a module of observations, see policy_agent."
    )


@contextmanager
def _running() -> Iterator[None]:
    """Standard output belongs to the whole process, so threads take turns at redirecting it."""
    with _turn_to_run, redirect_stdout(sys.stderr):
        yield


class PythonBot(ExternalBot):
    """What the bot prints goes to standard error, and so stays out of the results."""

    def __init__(self, name: str, maker: Callable[..., Any], seed: int | None = None) -> None:
        self._maker, self._traceback = maker, ""
        self._bot: Any = None
        super().__init__(name, seed)
        if not callable(getattr(self._bot, "choose", None)):
            raise BotError(f'the bot "{name}" has no method choose(view).')

    def reseed(self, seed: int | None) -> None:
        """Call the bot's own `reseed`. Without one, a bot that takes a `seed` is made anew."""
        if self._bot is None or (_takes_seed(self._maker) and not hasattr(self._bot, "reseed")):
            self.close()
            self._bot = _make(self.name, self._maker, seed)
        if hasattr(self._bot, "reseed"):
            _guarded(self.name, lambda: self._bot.reseed(seed))

    def chances(self, views: Records, draws: int = 1) -> Floats:
        """Those that the bot states, if it has `chances(view)`."""
        if not hasattr(self._bot, "chances"):
            return super().chances(views, draws)
        views = as_views(views, to_move=True)
        candidates = list_candidates(states_of(views))
        chances = np.zeros(len(candidates.moves), dtype=np.float32)
        for turn, view in enumerate(views):
            rows = slice(*candidates.starts[turn : turn + 2])
            with self._blamed(view):
                stated = _stated(self.ask(view_to_dict(view), "chances"))
                for move, chance in stated.items():  # Moves of one action share its row.
                    action = action_of(self._legal_move(move, view))
                    chances[rows] += chance * (candidates.actions(rows) == action)
        return chances

    def ask(self, view: dict[str, Any], question: str = "choose") -> Any:
        if self._bot is None:
            raise NoAnswerError("has been stopped.")
        try:
            with _running():
                return getattr(self._bot, question)(view)
        except (Exception, SystemExit) as error:
            self._traceback = _own_traceback(error)
            raise NoAnswerError(f"raised {type(error).__name__}.") from None

    def uses_seed(self, players: int) -> bool:
        return hasattr(self._bot, "reseed") or _takes_seed(self._maker)

    def last_words(self) -> str:
        return self._traceback

    def close(self) -> None:
        bot, self._bot = self._bot, None
        if hasattr(bot, "close"):
            _guarded(self.name, bot.close, "closed")


class _Choosing(PythonBot):
    """An object that the caller made, and so is to seed at first and to close."""

    def __init__(self, bot: Any, name: str) -> None:
        self.name, self._bot, self._maker, self._traceback = name, bot, object, ""

    def close(self) -> None:
        pass


class _Acting(Agent):
    """An object that has `act`, but is no `Agent`."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def act(self, views: Records) -> Ints:
        return self._actor.act(views)

    def reseed(self, seed: int | None) -> None:
        if hasattr(self._actor, "reseed"):
            self._actor.reseed(seed)


def _stated(chances: Any) -> dict[Any, float]:
    with suppress(AttributeError, TypeError, ValueError):
        stated = {move: float(chance) for move, chance in chances.items()}
        if min(stated.values()) >= 0 and abs(sum(stated.values()) - 1) < 1e-4:
            return stated
    raise NoAnswerError(f"gave {brief(chances)}, not a dict of moves' chances that add up to 1.")


def _make(name: str, maker: Callable[..., Any], seed: int | None) -> Any:
    return _guarded(name, lambda: maker(seed=seed) if _takes_seed(maker) else maker())


def _takes_seed(maker: Any) -> bool:
    return "seed" in signature(maker).parameters


def _guarded(name: str, call: Callable[[], Any], done: str = "set up") -> Any:
    try:
        with _running():
            return call()
    except (Exception, SystemExit) as error:
        raise BotError(f'the bot "{name}" could not be {done}:\n{_own_traceback(error)}') from None


def _own_traceback(error: BaseException) -> str:
    """The error and the last frames of the bot's own code."""
    importers: tuple[Any, ...] = (find, folders, importlib, Path)
    plumbing = (__file__, "<frozen", *map(inspect.getfile, importers))
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if not frame.filename.startswith(plumbing)]
    lines = traceback.format_list(frames[-_FRAMES_SHOWN:]) + traceback.format_exception_only(error)
    return "".join(lines).rstrip()
