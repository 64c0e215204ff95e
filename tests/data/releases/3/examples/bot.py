"""A bot in Python: it takes as many cards as it can, diamonds first.

shkobba eval py:examples/bot.py:Collector greedy       # in this process
shkobba eval "cmd:python examples/bot.py" greedy       # as a program of its own
"""

import json
import sys
from typing import Any


class Collector:
    def choose(self, view: dict[str, Any]) -> str:
        return max(view["legal"], key=haul)


def haul(move: str) -> float:
    """A move is `keep`, `throw`, `4h` (the card stays) or `7d:3s+4h` (a capture)."""
    if ":" not in move:
        return -move.count("d")
    return move.count("+") + 2 + 1.5 * move.count("d")


if __name__ == "__main__":
    bot = Collector()
    for line in sys.stdin:
        print(json.dumps({"move": bot.choose(json.loads(line))}), flush=True)
