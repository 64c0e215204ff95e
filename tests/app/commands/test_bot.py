import io
import json
import random
import re
import shlex
import subprocess
import sys
from contextlib import closing
from functools import cache
from itertools import takewhile
from pathlib import Path

import pytest
from command_line import SHKOBBA, shkobba
from positions_by_hand import view_with
from random_play import played

from shkobba_agents import load_agent
from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_app.server import serving
from shkobba_app.server.requests import read_line, waiting_lines
from shkobba_env import Game, Rules
from shkobba_env.errors import ShkobbaError
from shkobba_eval import Estimate
from shkobba_eval.duels import duel

RUN = Path(__file__).parents[2] / "data" / "releases" / "1" / "runs" / "ppo"
VIEW = json.dumps(view_with("7d 2c", "3s 4h"))
ANSWER = {"move": "7d:3s+4h"}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    def answers(text, encoding="utf-8", spec="greedy"):
        (path := tmp_path / "input").write_bytes(
            text if isinstance(text, bytes) else text.encode(encoding)
        )
        with path.open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            run = shkobba("bot", spec, "--seed", 5)
        assert (run.status, run.err) == (0, "ready\n")
        return [json.loads(line) for line in run.out.splitlines()]

    return answers


def test_a_view_saved_on_windows_reads_like_a_clean_one(serve):
    view = re.sub(r"\d[dhsc]\b", lambda card: card[0].upper(), VIEW)
    assert serve(f"\r\n{view}\r\n\r\n{view}", "utf-8-sig") == [ANSWER, ANSWER]


@pytest.mark.parametrize(
    "first",
    [b"\0", b"\xff\xfe{\0}\0", b"{\0}\0", b"\xd8", '{"id": "هادي"}'.encode("cp1256")],
    ids=["NUL", "UTF-16", "UTF-16 with no mark", "half a letter", "Windows-1256"],
)
def test_a_line_of_bad_bytes_gets_one_error_and_spoils_no_other(serve, first):
    refusal, answer = serve(first + f'\n{{"id": "هادي", {VIEW[1:]}'.encode())
    assert (refusal["code"], answer) == ("bad_json", {"id": "هادي", **ANSWER})
    assert first.isascii() or "not valid UTF-8" in refusal["error"]


@pytest.mark.parametrize(
    ("text", "code", "reason"),
    [
        ("hello", "bad_json", "not JSON"),
        ("[]", "bad_view", "must be a JSON object"),
        ("{}", "bad_view", "are missing"),
        pytest.param(VIEW.replace('"2c"', '"7d"', 1), "bad_view", "7d", id="twice"),
        pytest.param(json.dumps(Game(seed=0).view(1)), "not_to_move", "seat 0's turn", id="turn"),
        pytest.param(json.dumps(played(1000).view(0)), "not_to_move", "has won", id="won"),
        pytest.param("[" * 100_000, "bad_json", "deeper than the limit", id="deep"),
        pytest.param("1" * 3_000_000, "bad_json", "longer than the limit", id="long"),
        pytest.param("1" * 9_000_000, "bad_json", "longer than the limit", id="endless"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_bot_goes_on(serve, text, code, reason):
    refusal, answer = serve(f"{text}\n{VIEW}\n")
    assert reason in refusal["error"]
    assert refusal["code"] == code
    assert answer == ANSWER


def test_a_view_is_read_by_its_own_rules_and_answered_in_numbers(serve):
    rules = {"queen_is_eight": True, "cut": False, "win_by": 2}
    view = view_with("8d 2c", "3s 5h") | {"rules": rules, "cut": None, "scores": [11, 10]}
    assert serve(json.dumps(view).replace('"8d"', '"Qd"')) == [{"move": "8d:3s+5h"}]


def test_the_manuals_view_gets_the_manuals_answer(serve):
    manual = (Path(__file__).parents[3] / "docs" / "server.md").read_text("utf-8")
    shown = re.search(r"echo '(.*?)' \| shkobba bot hard\nready\n(.*?)\n", manual)
    assert serve(shown[1], spec="hard") == [json.loads(shown[2])]


@pytest.mark.slow
def test_a_served_agent_plays_as_the_agent_itself():
    with closing(load_agent(f"cmd:{shlex.join([*SHKOBBA, 'bot', 'greedy'])}")) as served:
        served.timeout = 100  # It may have to compile.
        assert duel(served, load_agent("greedy"), matches=4).margin == Estimate(0, 0, 0)


def line(view=None, **options):
    return json.dumps((view or json.loads(VIEW)) | options)


@cache
def turns():
    """The views of a round with two players and of one with four, shuffled together."""
    views, greedy = [], load_agent("greedy")
    for players in (2, 4):
        game = Game(Rules(players=players), seed=players)
        while not game.rounds:
            views.append(game.view(game.turn))
            game.play(greedy.choose(views[-1]))
    return random.Random(0).sample(views, len(views))


def moves_of(spec, views):
    agent = load_agent(spec, seed=5)
    return [{"move": str(agent.choose(view))} for view in views]


@pytest.mark.parametrize("given", [7, "table 3", None, 2**70, {"game": [1, "é"]}])
def test_a_move_and_an_error_repeat_the_id(serve, given):
    move, refusal = serve(f"{line(id=given)}\n{line(id=given, hand=[])}\n")
    assert move == {"id": given, **ANSWER}
    assert (refusal["id"], refusal["code"]) == (given, "bad_view")


@pytest.mark.parametrize(
    ("options", "code", "reason"),
    [
        ({"level": "pro"}, "bad_level", '"easy" or "medium" or "hard" or "expert", not \'pro\''),
        ({"level": "py:os:abort"}, "bad_level", "must be"),
        ({"level": ["easy"]}, "bad_level", "must be"),
        ({"level": "easy", "strength": 0}, "bad_level", "not both"),
        *(
            ({"strength": strength}, "bad_strength", "from 0 to 100")
            for strength in (-1, 100.5, "40", True, 10**99)
        ),
    ],
)
def test_a_bad_level_or_strength_is_refused_with_its_cause(serve, options, code, reason):
    refusal, answer = serve(f"{line(**options)}\n{line(level=None, strength=None)}\n")
    assert (refusal["code"], answer) == (code, ANSWER)
    assert reason in refusal["error"]


@pytest.mark.parametrize(
    "spec", ["random", "ismcts:simulations=9", "easy", "hard", f"{RUN}:sample=true"]
)
def test_neither_batches_nor_the_warm_up_change_what_a_seed_plays(serve, spec):
    answers = serve("\n".join(map(line, turns())), spec=spec)
    assert answers == moves_of(spec, turns())


@pytest.mark.parametrize(
    ("served", "asked"),
    [
        ("hard", {"easy": {"level": "easy"}, "hard:strength=0": {"strength": 0}, "hard": {}}),
        ("random", {"medium": {"level": " Medium"}, "hard:strength=12.5": {"strength": 12.5}}),
        ("hard:release=1", {"easy:release=1": {"level": "easy"}}),
        (f"{RUN}:strength=5", {f"{RUN}:strength=5": {}, f"{RUN}:level=hard": {"level": "hard"}}),
        (
            str(RUN),
            {
                f"{RUN}:level=easy": {"level": "easy"},
                f"{RUN}:level=hard,strength=5": {"strength": 5},
            },
        ),
    ],
    ids=["levels", "beside a baseline", "pinned", "a run's own top", "a run's easy"],
)
def test_each_line_of_a_mixed_batch_is_played_at_its_level_or_strength(serve, served, asked):
    lines = [line(view, **options) for view in turns() for options in asked.values()]
    answers = serve("\n".join(f"{each}\nnonsense" for each in lines), spec=served)
    assert {answer["code"] for answer in answers[1::2]} == {"bad_json"}
    for index, spec in enumerate(asked):
        assert answers[::2][index :: len(asked)] == moves_of(spec, turns())


def test_strengths_may_differ_within_a_batch(serve):
    lines = [line(view, strength=strength) for view in turns() for strength in (0, 100)]
    answers, hard = serve("\n".join(lines), spec="hard"), moves_of("hard", turns())
    repeatable = [index for index, view in enumerate(turns()) if view["deck_size"]]
    assert all(answers[1::2][index] == hard[index] for index in repeatable)
    assert sum(answers[::2][index] != hard[index] for index in repeatable) > 10


def test_expert_is_served_on_any_network(serve):
    view = next(view for view in turns() if len(view["legal"]) > 2 and view["deck_size"])
    assert serve(line(view, level="expert")) == moves_of("expert", [view])
    assert serve(line(view, level="expert"), spec=RUN) == moves_of(f"{RUN}:level=expert", [view])


def test_an_agent_that_samples_plays_each_move_with_its_probability(serve):
    view = view_with("7d 2c 9h", "3s 4h 10c")
    answers = serve(f"{line(view, assess=True)}\n" * 400, spec=f"{RUN}:temperature=50")
    for each in answers[0]["moves"]:
        share = sum(answer["move"] == each["move"] for answer in answers) / len(answers)
        assert share == pytest.approx(each["probability"], abs=0.08)
        assert 0.1 < share < 0.9


def test_hints_among_the_lines_do_not_make_the_moves_depend_on_the_batches(serve, monkeypatch):
    lines = "\n".join(line(view, assess=n % 3 == 0) for n, view in enumerate(turns()))
    moves = []
    for seconds in (0, 1e9):
        monkeypatch.setattr(serving, "_SECONDS_A_BATCH", seconds)
        moves.append([answer["move"] for answer in serve(lines, spec=f"{RUN}:temperature=50")])
    assert moves[0] == moves[1]


def test_an_agent_without_values_gives_a_hint_with_nulls(serve):
    (hint,) = serve(line(assess=True))
    assert (hint["move"], hint["chance"]) == (ANSWER["move"], None)
    assert [each["value"] for each in hint["moves"]] == [None, None]


def test_waiting_lines_reach_the_agent_together_and_one_that_it_fails_on_spoils_no_other(
    serve, monkeypatch
):
    sizes, act = [], GreedyAgent.act

    def fussy(agent, views):
        sizes.append(len(views))
        if (views["round"] == 13).any():
            raise ShkobbaError("not in round 13.")
        if (views["round"] == 19).any():
            raise ZeroDivisionError
        return act(agent, views)

    monkeypatch.setattr(GreedyAgent, "act", fussy)
    monkeypatch.setattr(serving, "_SECONDS_A_BATCH", 1e9)
    answers = serve("\n".join(line(round=number) for number in range(20)))
    assert answers.pop(13) == {"error": "not in round 13.", "code": "agent_failed"}
    assert "ZeroDivisionError" in answers.pop()["error"]
    assert answers == [ANSWER] * 18
    assert max(sizes) >= 8  # One read of the file brings at least so many.


def test_a_users_bot_sees_each_line_once_and_nothing_else(serve, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Counting:\n"
        "    asked = 0\n"
        "    def choose(self, view):\n"
        "        self.asked += 1\n"
        "        return {1: '2c', 2: '7d:3s+4h'}[self.asked]\n"
    )
    *moves, failure = serve(f"{VIEW}\n" * 3, spec=f"py:{tmp_path / 'mine.py'}:Counting")
    assert moves == [{"move": "2c"}, ANSWER]
    assert failure["code"] == "agent_failed"


@pytest.mark.slow
def test_what_a_users_bot_prints_is_no_part_of_an_answer(tmp_path):
    (tmp_path / "loud.py").write_text(
        "import os\n"
        "os.write(1, b'imported\\n')\n"
        "class Loud:\n"
        "    def choose(self, view):\n"
        "        print('thinking')\n"
        "        os.system('echo child')\n"
        "        return '2c'\n"
    )
    command = [*SHKOBBA, "bot", "py:loud.py:Loud"]
    run = subprocess.run(command, input=VIEW, cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == '{"move": "2c"}\n'
    assert sorted(run.stderr.split()) == ["child", "imported", "ready", "thinking"]


WATCHED = """
import sys
from numba.core.dispatcher import Dispatcher
from shkobba_app.cli import main

def compile(self, signature, usual=Dispatcher.compile):
    print("loading", self.py_func.__name__, file=sys.stderr)
    return usual(self, signature)

Dispatcher.compile = compile
main(["bot", "hard"])
"""


@pytest.mark.slow
def test_once_it_says_ready_it_has_nothing_to_load_and_answers_each_line_as_it_comes():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WATCHED], text=True, **pipes) as server:
        before = list(takewhile("ready\n".__ne__, server.stderr))
        options = [{}, {"strength": 10}, {"level": "easy"}, {"level": "medium"}, {"assess": True}]
        lines = [line(view, **each) for view in turns() for each in options]
        for each in [*lines, *(line(view, level="expert") for view in turns()[:8])]:
            print(each, file=server.stdin, flush=True)
            assert "move" in json.loads(server.stdout.readline())
        assert server.communicate() == ("", "")
    assert "loading _first_fault\n" in before


class Arriving(io.RawIOBase):
    """A pipe on which each read finds the next of these pieces."""

    def __init__(self, pieces):
        self.pieces = list(pieces)

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = self.pieces.pop(0) if self.pieces else b""
        buffer[: len(piece)] = piece
        return len(piece)


def test_the_lines_that_have_arrived_come_together_without_waiting_for_more():
    pipe = Arriving([b"[1]\n[2]\n\n[3", b"]", b"\n[4]\n", b"[5]"])
    batches = waiting_lines(io.BufferedReader(pipe))
    assert (next(batches), len(pipe.pieces)) == ([b"[1]", b"[2]"], 3)
    assert (next(batches), len(pipe.pieces)) == ([b"[3]", b"[4]"], 1)
    assert list(batches) == [[b"[5]"]]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_may_arrive_byte_by_byte(end):
    pipe = Arriving(bytes([byte]) for byte in f'"هادي"{end} {end}[1]{end}'.encode("utf-8-sig"))
    lines = [each for batch in waiting_lines(io.BufferedReader(pipe)) for each in batch]
    assert list(map(read_line, lines)) == ["هادي", [1]]


def test_a_line_past_the_limit_comes_once_before_its_end_arrives():
    pipe = Arriving([*[b" " * 100_000] * 90, b"x\n[1]\n"])
    batches = waiting_lines(io.BufferedReader(pipe))
    assert (len(next(batches)), len(pipe.pieces)) == (1, 50)
    assert list(batches) == [[b"[1]"]]
