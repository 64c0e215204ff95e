import json
import re
import shlex
import sys
from contextlib import closing
from pathlib import Path

import pytest
from command_line import SHKOBBA, shkobba
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_env import Game
from shkobba_eval import Estimate
from shkobba_eval.duels import duel

VIEW = json.dumps(view_with("7d 2c", "3s 4h"))
ANSWER = {"move": "7d:3s+4h"}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    def answers(text, encoding="utf-8"):
        (path := tmp_path / "input").write_bytes(text.encode(encoding))
        with path.open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            run = shkobba("bot", "greedy")
        assert run.status == 0
        return [json.loads(line) for line in run.out.splitlines()]

    return answers


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_view_saved_on_windows_reads_like_a_clean_one(serve, encoding):
    view = re.sub(r"\d[dhsc]\b", lambda card: card[0].upper(), VIEW)
    assert serve(f"\r\n{view}\r\n\r\n{view}", encoding) == [ANSWER, ANSWER]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("hello", "not JSON"),
        ("[]", "must be a JSON object"),
        ("{}", "is missing"),
        pytest.param(VIEW.replace('"2c"', '"7d"', 1), "7d", id="twice"),
        pytest.param(json.dumps(Game(seed=0).view(1)), "it is seat 0's turn", id="turn"),
        pytest.param("[" * 100_000, "deeper than the limit", id="deep"),
        pytest.param("1" * 3_000_000, "longer than the limit", id="long"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_bot_goes_on(serve, line, reason):
    refusal, answer = serve(f"{line}\n{VIEW}\n")
    assert reason in refusal["error"]
    assert answer == ANSWER


def test_a_view_is_read_by_its_own_rules_and_answered_in_numbers(serve):
    rules = {"queen_is_eight": True, "cut": False, "win_by": 2}
    view = view_with("8d 2c", "3s 5h") | {"rules": rules, "cut": None, "scores": [11, 10]}
    assert serve(json.dumps(view).replace('"8d"', '"Qd"')) == [{"move": "8d:3s+5h"}]


def test_the_manuals_view_gets_the_manuals_answer(serve):
    manual = (Path(__file__).parents[3] / "docs" / "evaluation.md").read_text("utf-8")
    view, answer = re.search(r"echo '(.*?)' \| shkobba bot greedy\n(.*?)\n", manual).groups()
    assert serve(view) == [json.loads(answer)]


@pytest.mark.slow
def test_a_served_agent_plays_as_the_agent_itself():
    with closing(load_agent(f"cmd:{shlex.join([*SHKOBBA, 'bot', 'greedy'])}")) as served:
        served.timeout = 100  # It may have to compile.
        assert duel(served, load_agent("greedy"), matches=4).margin == Estimate(0, 0, 0)
