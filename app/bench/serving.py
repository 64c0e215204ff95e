"""The benchmark's figures for `shkobba bot hard`, as another program sees it through pipes.

`python -m shkobba_app.bench.serving OTHER` compares it with the `shkobba` of another install.
Without OTHER it is compared with itself, as a control.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, cast

import numpy as np

from shkobba_agents.specs import load_agent
from shkobba_app.bench.playing import speed_of
from shkobba_app.bench.process import Figures
from shkobba_env.game import Game
from shkobba_env.rules import Rules

OURS = (sys.executable, "-P", "-m", "shkobba_app")
ROUNDS = 50


class Client:
    """Sends lines to a running server, and checks that each gets a move."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.pid = process.pid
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


def _lines(players: int = 2) -> list[bytes]:
    """Every turn of some rounds of `greedy`'s, with the whole history."""
    greedy, lines = load_agent("greedy"), []
    for seed in range(ROUNDS):
        game = Game(Rules(players=players), seed=seed)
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


def beside(other: Sequence[str], turns: int = 3) -> Iterator[str]:
    """Lines a second of both servers, by the clock and by their own CPU time. They take turns."""
    ways = ((2, Client.all_at_once), (4, Client.all_at_once), (2, Client.one_by_one))
    with client_of(OURS) as ours, client_of(other) as theirs:
        for players, way in ways:
            lines = _lines(players)
            for client in (ours, theirs):
                client.all_at_once(lines[:200])  # The first release does not warm up by itself.
            speeds = [[_speeds(each, way, lines) for each in (ours, theirs)] for _ in range(turns)]
            for clock, first, second in zip(("wall", "CPU"), *np.median(speeds, 0), strict=True):
                yield (
                    f"{players} players, {way.__name__}, {clock}: "
                    f"{first:,.0f} against {second:,.0f} lines a second, {first / second:.2f}×"
                )


def _speeds(client: Client, way: Callable[..., int], lines: Sequence[bytes]) -> list[float]:
    import psutil

    server = psutil.Process(client.pid)
    wall, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    answered = way(client, lines)
    return [answered / (time.perf_counter() - wall), answered / (sum(server.cpu_times()[:2]) - cpu)]


if __name__ == "__main__":
    for figure in beside(sys.argv[1:] or OURS):
        print(figure, flush=True)
