"""The benchmark's figures for `shkobba bot hard`, as another program sees it through pipes."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, cast

from benchmarks.playing import speed_of
from benchmarks.process import Figures
from shkobba_agents.loading.recipes import load_agent
from shkobba_env.game import Game

OURS = (sys.executable, "-P", "-m", "shkobba_app")
ROUNDS = 50


class Client:
    """Sends lines to a running server, and checks that each gets a move."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._input, self._output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def all_at_once(self, lines: Sequence[bytes]) -> int:
        with ThreadPoolExecutor(1) as writer:  # Both pipes would fill up.
            writer.submit(self._send, b"".join(lines))
            answers = [self._output.readline() for _ in lines]
        return _moves_among(answers)

    def one_by_one(self, lines: Sequence[bytes]) -> int:
        answers = []
        for line in lines:
            self._send(line)
            answers.append(self._output.readline())
        return _moves_among(answers)

    def _send(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()


def _moves_among(answers: Sequence[bytes]) -> int:
    for answer in answers:
        if not answer.startswith(b'{"move": '):
            raise RuntimeError(f"the server answered {answer!r} instead of a move.")
    return len(answers)


@contextmanager
def client_of(shkobba: Sequence[str]) -> Iterator[Client]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*shkobba, "bot", "hard"], stdin=pipe, stdout=pipe) as process:
        yield Client(process)


def _lines() -> list[bytes]:
    """Every turn of some rounds of `greedy`'s, with the whole history."""
    greedy, lines = load_agent("greedy"), []
    for seed in range(ROUNDS):
        game = Game(seed=seed)
        while not game.rounds:
            lines.append(f"{json.dumps(view := game.view(game.turn))}\n".encode())
            game.play(greedy.choose(view))
    return lines


def served_lines(seconds: float) -> Figures:
    lines = _lines()
    with client_of(OURS) as client:
        return {
            "all_at_once": speed_of(lambda: client.all_at_once(lines), seconds)["speed"],
            "one_by_one": speed_of(lambda: client.one_by_one(lines), seconds)["speed"],
        }
