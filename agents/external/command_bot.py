"""`cmd:` agents: a program in any language that answers each line of JSON with one."""

import io
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, cast

from shkobba_agents.external.bots import BotError, ExternalBot, NoAnswerError
from shkobba_agents.external.command_line import split_command
from shkobba_env.errors import ShkobbaError, reason_for
from shkobba_env.formats.json_input import is_blank, parse_json
from shkobba_env.system.programs import Program

DEFAULT_TIMEOUT = 10.0
"""Seconds for a move."""

_FIRST_MOVE_FACTOR = 3  # The first move includes the program's start.
_MAX_ANSWER = 65_536  # characters, with the blank lines before it
_STDERR_KEPT = 2000  # bytes
_GRACE = 0.5  # seconds for the program to end by itself once its input is closed
_TICK = 0.1  # seconds

LONGEST_STOP = 2 * _GRACE
"""The seconds that `close` takes at most."""


class CommandBot(ExternalBot):
    """The command is split as a shell would split it, but no shell runs it.

    Threads take turns at one program, and a copy or a forked process starts its own.
    """

    def __init__(self, command: str, seed: int | None = None) -> None:
        super().__init__(f"cmd:{command}", seed)
        self.timeout = DEFAULT_TIMEOUT
        self._command = command
        self._start()

    def _start(self) -> None:
        self._answered, self._asking = False, threading.Lock()
        try:
            if not (arguments := split_command(self._command)):
                raise ValueError('name a program, as in "cmd:node bot.js"')
            self._program = _Program(arguments)
        except (OSError, ValueError) as error:
            reason = reason_for(error)
            raise BotError(f'the bot "{self.name}" could not be started: {reason}.') from None
        weakref.finalize(self, self._program.stop)

    def ask(self, view: dict[str, Any]) -> Any:
        if self._program.owner != os.getpid():  # A fork has the pipes, but not their threads.
            self._start()
        with self._asking:
            timeout = self.timeout * (1 if self._answered else _FIRST_MOVE_FACTOR)
            line = self._program.exchange(json.dumps(view), timeout)
            self._answered = True
        with suppress(ShkobbaError):
            answer = parse_json(line)
            if isinstance(answer, dict) and "move" in answer:
                return answer["move"]
        raise NoAnswerError(
            f'printed {_excerpt(line)} instead of an answer such as {{"move": "7d:3s+4h"}}.'
        )

    def uses_seed(self, players: int) -> bool:
        return False

    def last_words(self) -> str:
        words = (
            self._program.stderr_tail.decode(errors="backslashreplace")
            .replace("\r\n", "\n")
            .rstrip()
        )
        return f"Its standard error ended:\n{words}" if words else "Its standard error was empty."

    def close(self) -> None:
        self._program.stop()

    def __reduce__(self) -> tuple[Any, ...]:
        """A bot keeps no state, so a copy is another run of the program."""
        return type(self), (self._command,), {"timeout": self.timeout}


class _Program:
    """A process with a thread on each pipe, so that nothing it does can block its owner."""

    def __init__(self, arguments: list[str]) -> None:
        self._process = Program(arguments)
        self.stderr_tail = b""
        self._questions: SimpleQueue[str | None] = SimpleQueue()
        self._answers: SimpleQueue[str | NoAnswerError] = SimpleQueue()
        self._owes_answer = self._stopped = False
        self._stopping, self.owner = threading.RLock(), os.getpid()
        _start(self._write)
        _start(self._read)
        self._listener = _start(self._listen)

    def exchange(self, question: str, timeout: float) -> str:
        if self._stopped:
            raise NoAnswerError("has been stopped.")
        self._owes_answer = True
        self._questions.put(question)
        try:
            answer = self._wait(timeout)
        except BaseException:  # After Ctrl-C, a late answer would be taken for the next one.
            self.stop()
            raise
        if isinstance(answer, NoAnswerError):
            raise answer
        return answer

    def _wait(self, timeout: float) -> str | NoAnswerError:
        """Time is counted in ticks, so that a pause of this process costs the program only one."""
        tick, status = min(_TICK, timeout / 10), None
        waited = 0.0
        while waited < timeout and not status:  # With status 0, it may have left a child to play.
            status = self._process.poll()  # A child may keep its output open after it has died.
            with suppress(Empty):
                return self._answers.get(timeout=tick)
            waited += tick
        late = f"did not answer within {timeout:g} seconds. Does it flush its output?"
        return NoAnswerError(late if status is None else _ending(status))

    def stop(self) -> None:
        if os.getpid() != self.owner:
            return
        with self._stopping:
            if self._stopped:
                return
            self._stopped = True
            self._questions.put(None)
            try:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE)
            finally:
                self._process.kill()
            self._process.wait()
            self._listener.join(_GRACE)

    def _write(self) -> None:
        with suppress(OSError), cast(io.BufferedWriter, self._process.stdin) as stream:
            while (question := self._questions.get()) is not None:
                stream.write(f"{question}\n".encode())
                stream.flush()

    def _read(self) -> None:
        with io.TextIOWrapper(cast(io.BufferedReader, self._process.stdout), "utf-8") as stream:
            try:
                reason = self._pass_answers(stream.readline)
            except UnicodeDecodeError:
                reason = "printed bytes that are not in the UTF-8 encoding."
        self._answers.put(NoAnswerError(reason))

    def _pass_answers(self, read_line: Callable[[int], str]) -> str:
        """Hand each answer on, and return why there will be no more."""
        room = _MAX_ANSWER
        while line := read_line(room):
            room -= len(line)
            if not room:
                return f"flooded its output: an answer is limited to {_MAX_ANSWER:,} characters."
            if is_blank(line):
                continue
            if not self._owes_answer:
                return (
                    f"printed {_excerpt(line)} unasked. It must print one line for each view, "
                    "and anything else to standard error."
                )
            self._owes_answer, room = False, _MAX_ANSWER
            self._answers.put(line)
        try:
            return _ending(self._process.wait(_GRACE))
        except subprocess.TimeoutExpired:
            return "closed its output."

    def _listen(self) -> None:
        with cast(io.BufferedReader, self._process.stderr) as stream:
            while data := stream.read1():
                self.stderr_tail = (self.stderr_tail + data)[-_STDERR_KEPT:]


def _start(task: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=task, daemon=True)
    thread.start()
    return thread


def _ending(status: int) -> str:
    return f"exited with status {status}." if status >= 0 else f"died of signal {-status}."


def _excerpt(line: str) -> str:
    text = line.strip()
    return repr(text if len(text) <= 200 else f"{text[:200]}…")
