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
from shkobba_agents.wrappers.dial import STRENGTHS
from shkobba_app.server import serving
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
        (path := tmp_path / "input").write_bytes(text.encode(encoding))
        with path.open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            run = shkobba("bot", spec, "--seed", 5)
        assert (run.status, run.err) == (0, "ready\n")
        return [json.loads(line) for line in run.out.splitlines()]

    return answers


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_view_saved_on_windows_reads_like_a_clean_one(serve, encoding):
    view = re.sub(r"\d[dhsc]\b", lambda card: card[0].upper(), VIEW)
    assert serve(f"\r\n{view}\r\n\r\n{view}", encoding) == [ANSWER, ANSWER]


@pytest.mark.parametrize(
    ("text", "code", "reason"),
    [
        ("hello", "bad_json", "not JSON"),
        ("[]", "bad_view", "must be a JSON object"),
        ("{}", "bad_view", "is missing"),
        pytest.param(VIEW.replace('"2c"', '"7d"', 1), "bad_view", "7d", id="twice"),
        pytest.param(json.dumps(Game(seed=0).view(1)), "not_to_move", "seat 0's turn", id="turn"),
        pytest.param(json.dumps(played(1000).view(0)), "not_to_move", "has won", id="won"),
        pytest.param("[" * 100_000, "bad_json", "deeper than the limit", id="deep"),
        pytest.param("1" * 3_000_000, "bad_json", "longer than the limit", id="long"),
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
            for strength in (-1, 100.5, "40", True, float("nan"), 10**99)
        ),
    ],
)
def test_a_bad_level_or_strength_is_refused_with_its_cause(serve, options, code, reason):
    refusal, answer = serve(f"{line(**options)}\n{line(level=None, strength=None)}\n")
    assert (refusal["code"], answer) == (code, ANSWER)
    assert reason in refusal["error"]


@pytest.mark.parametrize("spec", ["random", "ismcts:simulations=9", "easy", "hard"])
def test_neither_batches_nor_the_warm_up_change_what_a_seed_plays(serve, spec):
    answers = serve("\n".join(map(line, turns())), spec=spec)
    assert answers == moves_of(spec, turns())


@pytest.mark.parametrize(
    ("served", "asked"),
    [
        ("hard", {"easy": {"level": "easy"}, "hard:strength=0": {"strength": 0}, "hard": {}}),
        ("random", {"medium": {"level": " Medium"}, "hard:strength=12.5": {"strength": 12.5}}),
        ("hard:release=1", {"easy:release=1": {"level": "easy"}}),
        (f"{RUN}:strength=5", {f"{RUN}:strength=5": {}, str(RUN): {"level": "hard"}}),
        (str(RUN), {f"{RUN}:strength={STRENGTHS['easy']}": {"level": "easy"}}),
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


def test_expert_is_served_but_not_for_a_network_of_ones_own(serve):
    view = next(view for view in turns() if len(view["legal"]) > 2 and view["deck_size"])
    assert serve(line(view, level="expert")) == moves_of("expert", [view])
    assert serve(line(level="expert"), spec=RUN)[0]["code"] == "bad_level"


def test_waiting_lines_reach_the_agent_together_and_one_that_it_fails_on_spoils_no_other(
    serve, monkeypatch
):
    sizes, act = [], GreedyAgent.act

    def fussy(agent, views):
        sizes.append(len(views))
        if (views["round"] == 13).any():
            raise ShkobbaError("not in round 13.")
        return act(agent, views)

    monkeypatch.setattr(GreedyAgent, "act", fussy)
    monkeypatch.setattr(serving, "_SECONDS_A_BATCH", 1e9)
    answers = serve("\n".join(line(round=number) for number in range(20)))
    assert answers.pop(13) == {"error": "not in round 13.", "code": "agent_failed"}
    assert answers == [ANSWER] * 19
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
        options = [{}, {"strength": 10}, {"level": "easy"}, {"level": "medium"}]
        lines = [line(view, **each) for view in turns() for each in options]
        for each in [*lines, *(line(view, level="expert") for view in turns()[:8])]:
            print(each, file=server.stdin, flush=True)
            assert "move" in json.loads(server.stdout.readline())
        assert server.communicate() == ("", "")
    assert "loading _first_fault\n" in before
