"""Answering lines, all those that are waiting at once."""

import json
import time
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from shkobba_agents.hints.remembered import Remembered
from shkobba_agents.importing.folders import blame
from shkobba_app.server.players import Players
from shkobba_app.server.requests import (
    Answer,
    RefusedError,
    Request,
    Review,
    read_line,
    read_request,
)
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.rules import Rules

_SECONDS_A_BATCH = 0.05
"""Batches are cut to take about this long, so that a slow agent's answers are not held back."""


def replies(players: Players, arrivals: Iterable[list[bytes]]) -> Iterator[str]:
    """The text to write, batch by batch: one line of JSON for each line that arrives, in order."""
    size = 1
    for lines in arrivals:
        while lines:
            batch, lines, started = lines[:size], lines[size:], time.perf_counter()
            text = "".join(f"{json.dumps(answer)}\n" for answer in answers_to(players, batch))
            if not players.is_foreign:
                seconds_a_line = (time.perf_counter() - started) / len(batch)
                size = max(1, int(_SECONDS_A_BATCH / seconds_a_line))
            yield text


def answers_to(players: Players, lines: Sequence[bytes]) -> list[Answer]:
    """A move or an error for each line. Each player is asked once, for all its lines."""
    answers: list[Answer] = []
    queues: dict[str, list[tuple[Request, Answer]]] = defaultdict(list)
    for line in lines:
        answers.append(answer := {})
        try:
            data = read_line(line)
            if isinstance(data, dict) and "id" in data:
                answer["id"] = data["id"]
            request = read_request(data, players.house_rules)
            if isinstance(request, Review):
                answer |= _review(players, request)
            else:
                queues[players.assign(request)].append((request, answer))
        except RefusedError as refusal:
            answer |= refusal.answer
    for player, queue in queues.items():
        requests, waiting = zip(*queue, strict=True)
        for answer, outcome in zip(waiting, _outcomes(players, player, requests), strict=True):
            answer |= outcome
    return answers


def _outcomes(players: Players, player: str, requests: Sequence[Request]) -> list[Answer]:
    """If the agent fails on a batch, it is asked line by line, so that the others are answered."""
    try:
        return list(players.answers(player, requests))
    except Exception as error:
        if len(requests) == 1:
            return [_failure(error)]
    return [_outcomes(players, player, [request])[0] for request in requests]


def _review(players: Players, asked: Review) -> Answer:
    try:
        return players.review(asked)
    except Exception as error:
        return _failure(error)


def _failure(error: Exception) -> Answer:
    cause = error if isinstance(error, ShkobbaError) else blame(error) or traceback.format_exc()
    return RefusedError("agent_failed", cause).answer


def warm_up(players: Players) -> None:
    """Load the agents and their machine code by playing, and then undo their random draws."""
    if players.is_foreign:  # A user's bot is shown no view but those that are sent.
        return
    hand, table = ["2h", "5s", "6c"], ["3s", "8h", "9c", "10c"]
    for seats, deal in ((2, 4), (2, 5), (2, 6), (4, 2), (4, 3)):  # The last deals play otherwise.
        turn = Remembered(Rules(seats), hand, table, scores=(0, 0), deal=deal, order=seats)
        view = view_to_dict(turn.sample_views(seed=0, size=1)[0])
        answers_to(players, [json.dumps(view | each).encode() for each in players.expected()])
    players.reseed()
