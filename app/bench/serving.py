"""The benchmark's figures for `shkobba bot hard`, as another program sees it through pipes.

`python -m shkobba_app.bench.serving OTHER` compares it with the `shkobba` of another install.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median
from typing import IO, cast

from shkobba_agents.specs import load_agent
from shkobba_app.bench.playing import speed_of
from shkobba_app.bench.process import Figures
from shkobba_env.game import Game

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


def _lines() -> list[bytes]:
    """Every turn of some two-player rounds of `greedy`'s, with the whole history."""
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


def beside(other: Sequence[str], turns: int = 5) -> Figures:
    """Lines a second of both servers, by the clock and by their CPU time. They take turns."""
    import psutil

    def speeds(client: Client, way: str) -> tuple[float, float]:
        clocks = time.perf_counter, lambda: sum(psutil.Process(client.pid).cpu_times()[:2])
        wall, cpu = (clock() for clock in clocks)
        answered = getattr(client, way)(lines)
        return answered / (clocks[0]() - wall), answered / (clocks[1]() - cpu)

    lines, figures = _lines(), {}
    with client_of(OURS) as ours, client_of(other) as theirs:
        for client in (ours, theirs):
            client.all_at_once(lines)
        for way in ("all_at_once", "one_by_one"):
            taken = [(speeds(ours, way), speeds(theirs, way)) for _ in range(turns)]
            for index, clock in enumerate(("wall", "cpu")):
                pairs = [(first[index], second[index]) for first, second in taken]
                figures[f"{way}, {clock}"] = {
                    "ours": round(median(first for first, _ in pairs)),
                    "other": round(median(second for _, second in pairs)),
                    "ratio": round(median(first / second for first, second in pairs), 2),
                }
    return figures


if __name__ == "__main__":
    print(json.dumps(beside(sys.argv[1:] or OURS), indent=2))
