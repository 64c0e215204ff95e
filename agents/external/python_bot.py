"""`py:` agents: any class with `choose(view)`."""

import importlib
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from shkobba_agents.agent import Agent
from shkobba_agents.external.bots import Bot, BotError, NoAnswerError
from shkobba_agents.external.user_code import find

_FRAMES_SHOWN = 5


def python_agent(target: str, seed: int | None = None) -> Agent:
    """The agent for `package.module:Class` or `path/to/module.py:Class`."""
    name = f"py:{target}"
    module, _, attribute = target.rpartition(":")
    if not module or not attribute:
        raise BotError(f'write "{name}" as py:package.module:Class or py:path/to/file.py:Class.')
    maker = _guarded(name, lambda: find(module, attribute))
    if inspect.isclass(maker) and issubclass(maker, Agent):
        return _make(name, maker, seed)
    return PythonBot(name, maker, seed)


class PythonBot(Bot):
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

    def ask(self, view: dict[str, Any]) -> Any:
        if self._bot is None:
            raise NoAnswerError("has been stopped.")
        try:
            with redirect_stdout(sys.stderr):
                return self._bot.choose(view)
        except (Exception, SystemExit) as error:
            self._traceback = _own_traceback(error)
            raise NoAnswerError(f"raised {type(error).__name__}.") from None

    def last_words(self) -> str:
        return self._traceback

    def close(self) -> None:
        bot, self._bot = self._bot, None
        if hasattr(bot, "close"):
            _guarded(self.name, bot.close, "closed")


def _make(name: str, maker: Callable[..., Any], seed: int | None) -> Any:
    return _guarded(name, lambda: maker(seed=seed) if _takes_seed(maker) else maker())


def _takes_seed(maker: Any) -> bool:
    try:
        return "seed" in inspect.signature(maker).parameters
    except (TypeError, ValueError):
        return False


def _guarded(name: str, call: Callable[[], Any], done: str = "set up") -> Any:
    try:
        with redirect_stdout(sys.stderr):
            return call()
    except (Exception, SystemExit) as error:
        raise BotError(f'the bot "{name}" could not be {done}:\n{_own_traceback(error)}') from None


def _own_traceback(error: BaseException) -> str:
    """The error and the last frames of the bot's own code."""
    importers: tuple[Any, ...] = (find, pkgutil, importlib, Path)
    plumbing = (__file__, "<frozen", *map(inspect.getfile, importers))
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if not frame.filename.startswith(plumbing)]
    lines = traceback.format_list(frames[-_FRAMES_SHOWN:]) + traceback.format_exception_only(error)
    return "".join(lines).rstrip()
