"""The callers of examples/native. They need more toolchains, so `make test-native` runs this."""

import json
import shlex
import subprocess
from contextlib import closing

import pytest
from javascript.fixtures import exported  # noqa: F401
from javascript.running import NATIVE_CALLERS, native_answers
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_env import Game, Rules


@pytest.fixture(params=NATIVE_CALLERS)
def command(request, exported):  # noqa: F811
    return [*NATIVE_CALLERS[request.param], str(exported / "shkobba.js")]


def test_it_passes_the_test_vectors(command, exported):  # noqa: F811
    file = json.loads((exported / "vectors.json").read_text("utf-8"))
    vectors, tolerance = file["vectors"], file["tolerance"]
    given = native_answers(command, [vector["view"] | {"assess": True} for vector in vectors])
    for vector, answer in zip(vectors, given, strict=True):
        assert answer["move"] == vector["move"]
        assert answer["chance"] == pytest.approx(vector["chance"], abs=tolerance)
        for wanted, move in zip(vector["moves"], answer["moves"], strict=True):
            assert {key: move[key] for key in wanted} == pytest.approx(wanted, abs=tolerance)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(players=4, win_by=2, cut=False)], ids=["1v1", "2v2"]
)
def test_it_plays_a_whole_match(command, rules):
    game = Game(rules, seed=0)
    with closing(load_agent(f"cmd:{shlex.join(command)}")) as bot:
        while game.winner is None:
            game.play(bot.choose(game.view(game.turn)))
    assert game.rounds


def test_text_and_errors_come_through_and_every_level_answers(command):
    view, name = view_with("7d 2c", "3s 4h"), "قهوة 🂡"
    lines = [{"id": name}, *(view | {"level": level} for level in ("easy", "expert"))]
    refused, *played = native_answers(command, lines)
    assert (refused["id"], refused["code"]) == (name, "bad_view")
    assert played == [{"move": "7d:3s+4h"}] * 2


def test_another_script_is_refused(command, tmp_path):
    (other := tmp_path / "other.js").write_text("var Shkobba = (")
    run = subprocess.run([*command[:-1], other], input="", capture_output=True, text=True)
    assert run.returncode > 0
    assert "export's shkobba.js" in run.stdout + run.stderr
