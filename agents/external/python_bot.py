"""`py:` agents: any class with `choose(view)`."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

from shkobba_agents.agent import Agent
from shkobba_agents.external.bots import BotError, ExternalBot, NoAnswerError
from shkobba_agents.importing import folders
from shkobba_agents.importing.user_code import find
from shkobba_agents.settings import COMMON, adapted, read_settings

_FRAMES_SHOWN = 5
_UNANNOTATED = {bool: bool, str: str, float: float, int: int | float}


_turn_to_run = threading.RLock()


def python_agent(target: str, seed: int | None, settings: Mapping[str, str]) -> Agent:
    """The agent for `package.module:Class` or `path/to/module.py:Class`, made with its settings."""
    name = f"py:{target}"
    module, _, attribute = target.rpartition(":")
    if not module or not attribute:
        raise BotError(f'write "{name}" as py:package.module:Class or py:path/to/file.py:Class.')
    found = _guarded(name, lambda: find(module, attribute))
    arguments, common = read_settings(_setting_types(found, settings), name, settings)
    maker = partial(found, **arguments) if arguments else found
    if _makes_agents(found):
        return adapted(_make(name, maker, seed), seed, **common)
    return adapted(PythonBot(name, maker, seed), seed, **common)


def _makes_agents(maker: Any) -> bool:
    """Whether this is a subclass of `Agent`, or a function that says that it returns one."""
    made = maker if inspect.isclass(maker) else _signature(maker).return_annotation
    return inspect.isclass(made) and issubclass(made, Agent)


def _setting_types(maker: Any, given: Mapping[str, str]) -> dict[str, Any]:
    """The types of a constructor's parameters. One without an annotation has its default's."""
    types: dict[str, Any] = {}
    for key, parameter in _signature(maker).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            types |= {key: Any for key in given if key not in types and key not in COMMON}
        elif key != "seed" and parameter.kind is not parameter.VAR_POSITIONAL:
            types[key] = parameter.annotation
            if parameter.annotation is parameter.empty or isinstance(parameter.annotation, str):
                types[key] = _UNANNOTATED.get(type(parameter.default), Any)
    return types


def _signature(maker: Any) -> inspect.Signature:
    for resolving in (True, False):  # An annotation may name what only a type checker imports.
        with suppress(Exception):
            return inspect.signature(maker, eval_str=resolving)
    return inspect.Signature()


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

    def ask(self, view: dict[str, Any]) -> Any:
        if self._bot is None:
            raise NoAnswerError("has been stopped.")
        try:
            with _running():
                return self._bot.choose(view)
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


def _make(name: str, maker: Callable[..., Any], seed: int | None) -> Any:
    return _guarded(name, lambda: maker(seed=seed) if _takes_seed(maker) else maker())


def _takes_seed(maker: Any) -> bool:
    return "seed" in _signature(maker).parameters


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
