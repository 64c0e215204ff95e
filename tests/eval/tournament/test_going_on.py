"""A tournament that goes on from its report ends as one played in one go."""

import json
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from command_line import SHKOBBA, disk_with_room_for, shkobba
from hypothesis import given
from hypothesis import strategies as st

import shkobba_eval
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import Rules, ShkobbaError
from shkobba_env.system.locks import locked
from shkobba_eval import Tournament, summarise
from shkobba_eval.records.record_file import add_games
from shkobba_eval.reports import saving
from shkobba_eval.schedule import Schedule

RELEASED = Path(__file__).parents[2] / "data" / "releases" / "1" / "report"
BOT = """
import os, pathlib
class Bot:
    asked = 0
    def choose(self, view):
        self.asked += 1
        if self.asked == 660 and pathlib.Path("trouble").exists():
            if open("trouble").read() == "kill":
                os.kill(os.getpid(), 9)
            raise {"error": ValueError, "ctrl-c": KeyboardInterrupt}[open("trouble").read()]
        return view["legal"][-1]
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)


def evaluate(line, report="report"):
    return shkobba("eval", *line.split(), "--workers", 1, "--report", report)


def results(report):
    """All but the timings."""
    return json.loads(
        Path(report, "results.json").read_text(),
        object_hook=lambda data: {
            key: value for key, value in data.items() if not key.startswith(("seconds", "finished"))
        },
    )


def lines(path):
    return Path(path).read_text().splitlines()


def files(report="report"):
    return {path: path.read_bytes() for path in Path(report).iterdir()}


@pytest.mark.parametrize(
    ("first", "then", "whole", "played"),
    [
        (
            "random counter --rounds 20",
            "random counter greedy",
            "random counter greedy --rounds 20",
            40,
        ),
        (
            "random counter --rounds 20",
            "greedy random counter",
            "greedy random counter --rounds 20",
            40,
        ),
        (
            "random random --rounds 8 --seed 3",
            "greedy",
            "random random greedy --rounds 8 --seed 3",
            16,
        ),
        ("greedy counter --rounds 8", "counter greedy", "greedy counter --rounds 8", 0),
        ("hard greedy --rounds 10", "hard --rounds 20", "hard greedy --rounds 20", 10),
        (
            "py:bot.py:Bot greedy --matches 2",
            "greedy --matches 6 --trust",
            "py:bot.py:Bot greedy --matches 6",
            4,
        ),
        ("random counter --rounds 32", "random --rounds 260", "random counter --rounds 260", 228),
        ("random counter --rounds 100", "random --rounds 260", "random counter --rounds 260", 180),
        (
            "hard:release=3 greedy --rounds 4 --players 4",  # It samples worlds.
            "greedy --rounds 8",
            "hard:release=3 greedy --rounds 8 --players 4",
            8,
        ),
        (
            "greedy random --rounds 60 --sprt",
            "greedy --rounds 1e4",
            "greedy random --rounds 1e4 --sprt",
            None,
        ),
    ],
)
def test_more_agents_or_games_give_the_tournament_of_one_go(first, then, whole, played):
    evaluate(first)
    assert evaluate(f"{then} --resume --record new.jsonl").status == 0
    evaluate(f"{whole} --record whole.jsonl", "whole")
    assert results("report") == results("whole")
    assert set(lines("new.jsonl")) <= set(lines("whole.jsonl"))
    assert played in (None, len(lines("new.jsonl")))


@pytest.mark.parametrize(("trouble", "status"), [("error", 2), ("ctrl-c", 130)])
def test_the_same_command_goes_on_after_a_failure_and_completes_the_record(trouble, status):
    command = "py:bot.py:Bot random greedy --rounds 40 --record"
    Path("trouble").write_text(trouble)
    stopped = evaluate(f"{command} games.jsonl")
    assert (stopped.status, results("report")["partial"]) == (status, True)
    assert "--resume" in stopped.err
    Path("trouble").unlink()
    assert evaluate(f"{command} games.jsonl --resume").status == 0
    evaluate(f"{command} whole.jsonl", "whole")
    assert results("report") == results("whole")
    assert lines("games.jsonl") == lines("whole.jsonl")


@pytest.mark.slow
def test_a_kill_leaves_a_report_from_which_the_same_command_completes_the_record():
    command = "py:bot.py:Bot random greedy --rounds 40 --record"
    Path("trouble").write_text("kill")
    arguments = f"eval {command} games.jsonl --workers 1 --report report".split()
    assert subprocess.run([*SHKOBBA, *arguments], capture_output=True).returncode == -9
    assert 0 < results("report")["games"] <= len(lines("games.jsonl"))
    Path("trouble").unlink()
    with Path("games.jsonl").open("a") as record:
        record.write('{"version":1,"ru')
    assert evaluate(f"{command} games.jsonl --resume").status == 0
    evaluate(f"{command} whole.jsonl", "whole")
    assert (results("report"), lines("games.jsonl")) == (results("whole"), lines("whole.jsonl"))


def test_after_a_full_disk_the_same_command_completes_the_record():
    command = "greedy random --rounds 200 --record"
    with disk_with_room_for(60_000):
        assert "cannot write games.jsonl" in evaluate(f"{command} games.jsonl").err
    assert 0 < results("report")["games"] == len(lines("games.jsonl"))
    assert evaluate(f"{command} games.jsonl --resume").status == 0
    evaluate(f"{command} whole.jsonl", "whole")
    assert lines("games.jsonl") == lines("whole.jsonl")


def test_a_bot_cannot_swallow_ctrl_c():
    Path("deaf.py").write_text(
        "import signal, time\n"
        "class Bot:\n"
        "    def reseed(self, seed):\n"
        "        if hasattr(self, 'moved'):\n"
        "            try: signal.raise_signal(2); time.sleep(1)\n"
        "            except BaseException: pass\n"
        "    def choose(self, view):\n"
        "        self.moved = True\n"
        "        return view['legal'][0]\n"
    )
    assert evaluate("py:deaf.py:Bot greedy --rounds 64").status == 130
    assert results("report")["games"] == 16


def test_ctrl_c_again_and_again_does_not_stop_the_saving(monkeypatch):
    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return write(*arguments)

    write = saving.write_report
    monkeypatch.setattr(saving, "write_report", interrupted)
    assert evaluate("greedy random --rounds 1e6 --record games.jsonl").status == 130
    assert 0 < results("report")["games"] == len(lines("games.jsonl"))


@pytest.mark.parametrize("option", ["--resume", "--overwrite"])
def test_one_command_at_a_time_has_a_report(option):
    evaluate("greedy random --rounds 4")
    with locked(Path("report"), "taken"):
        assert "another command is writing" in evaluate(f"greedy counter {option}").err


@pytest.mark.parametrize("own", ["", "--record own.jsonl"])
@pytest.mark.parametrize("other", ["a=greedy b=random --seed 1", "a=counter b=random"])
def test_another_tournaments_record_is_not_added_to(own, other):
    evaluate(f"a=greedy b=random --rounds 20 {own}")
    evaluate(f"{other} --rounds 20 --record other.jsonl", "other")
    assert "is not the record" in evaluate("counter --resume --record other.jsonl").err
    assert len(lines("other.jsonl")) == 20


def test_a_record_that_the_report_did_not_note_is_known_by_its_games():
    evaluate("greedy random --matches 20")
    evaluate("greedy random --matches 20 --record games.jsonl", "same")
    assert evaluate("counter --resume --record games.jsonl").status == 0
    assert len(lines("games.jsonl")) == 60


def test_an_edited_report_is_kept():
    evaluate("greedy random --rounds 4")
    Path("report/standings.csv").write_text("my notes")
    for option in ("--resume", "--overwrite"):
        assert "standings.csv has been edited" in evaluate(f"greedy counter {option}").err
    assert lines("report/standings.csv") == ["my notes"]


@pytest.mark.parametrize("spec", ["py:bot.py:Bot", "cmd:touch ran", "hard:trust=true"])
def test_code_that_only_the_report_names_does_not_run(spec):
    evaluate("mine=greedy random --rounds 4")
    sums = Path("report/resume.json")
    sums.write_text(sums.read_text().replace('"spec":"greedy"', f'"spec":"{spec}"'))
    assert "add --trust" in evaluate("counter --resume").err
    assert not Path("ran").exists()


def test_code_that_the_command_names_needs_no_trust():
    evaluate("py:bot.py:Bot random --rounds 4")
    assert evaluate("py:bot.py:Bot greedy --resume").status == 0


@pytest.mark.parametrize(("version", "release"), [(1, 2), (2, 3)])
def test_an_earlier_releases_report_goes_on_with_the_command_that_began_it(version, release):
    evaluate(f"easy=easy:release={release} greedy --rounds 16")
    sums = json.loads(Path("report/resume.json").read_text())
    sums["version"], sums["agents"]["easy"] = version, "easy"
    sums["setups"]["easy"][0] |= {"spec": "easy", "settings": {}}
    del sums["position"], sums["setups"]["easy"][0]["fingerprint"]
    shutil.rmtree("report")
    Path("report").mkdir()
    Path("report/resume.json").write_text(json.dumps(sums))

    run = evaluate("easy greedy --rounds 32 --resume --record new.jsonl")
    assert f'"easy" stays what it was then: easy:release={release}.' in run.err
    assert evaluate("easy greedy --rounds 32 --resume").status == 0
    evaluate(f"easy=easy:release={release} greedy --rounds 32", "whole")
    assert (results("report"), len(lines("new.jsonl"))) == (results("whole"), 16)


def test_a_live_object_is_known_again_by_its_code_and_its_attributes():
    class Picker:
        def __init__(self, place):
            self.place = place

        def choose(self, view):
            return view["legal"][self.place]

    options = {"report": "report", "resume": True, "workers": 1}
    shkobba_eval.evaluate({"mine": Picker(0), "greedy": "greedy"}, rounds=4, **options)
    assert shkobba_eval.evaluate({"mine": Picker(0)}, rounds=8, **options).games == 8
    with pytest.raises(ShkobbaError, match=r'"mine" has changed since it played.* in `afresh`'):
        shkobba_eval.evaluate({"mine": Picker(-1)}, **options)
    assert "played as a Python object" in evaluate("counter --resume").err


@pytest.mark.parametrize("killed", [True, False])
def test_games_that_another_command_added_stay_in_the_record(killed, monkeypatch):
    evaluate("greedy random --rounds 32 --record whole.jsonl", "whole")
    evaluate("greedy random --rounds 2 --seed 1 --record theirs.jsonl", "other")
    whole, theirs = lines("whole.jsonl"), lines("theirs.jsonl")
    with monkeypatch.context() as patch:
        if killed:  # Its last save notes that the record is still growing.
            save = saving.Saver.save
            patch.setattr(saving.Saver, "save", lambda self, summary, **_: save(self, summary))
        evaluate("greedy random --rounds 16 --record games.jsonl")
    with Path("games.jsonl").open("a") as record:
        record.write(f"{whole[16]}\n{whole[17][:300]}" * killed)
    add_games(Path("games.jsonl"), Path("theirs.jsonl").read_text())
    assert evaluate("greedy --rounds 32 --record games.jsonl --resume").status == 0
    assert lines("games.jsonl") == whole[:16] + theirs + whole[16:]


def test_a_sheet_that_is_open_elsewhere_costs_no_games(monkeypatch):
    def as_on_windows(source, target):
        if Path(target).name in ("standings.csv", "resume.json"):
            raise PermissionError(13, "Access is denied")
        return move(source, target)

    evaluate("greedy random --rounds 4")
    move = Path.replace
    monkeypatch.setattr("shkobba_env.system.files._PATIENCE_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert evaluate("counter --resume").status == 0
    assert "counter" in Path("report/standings.shkobba-new.csv").read_text()
    assert "Going on from 12 rounds" in evaluate("counter --resume").err
    assert "counter" in Path("report/standings.csv").read_text()


def test_a_report_is_not_replaced_by_one_with_fewer_games():
    evaluate("py:bot.py:Bot random --rounds 120")
    before = files()
    Path("trouble").write_text("error")
    assert "left as it was" in evaluate("random --rounds 2000 --resume --trust").err
    assert files() == before


def test_a_changed_agent_is_refused_by_name_until_it_plays_afresh():
    evaluate("mine=py:bot.py:Bot greedy random --rounds 8")
    before = files()
    Path("bot.py").write_text(BOT.replace("[-1]", "[0]") + "\n")
    run = evaluate("counter --resume --trust")
    assert (run.status, files()) == (2, before)
    assert 'the files of "mine" have changed since it played' in run.err
    evaluate("greedy --resume --trust --afresh mine --record new.jsonl")
    evaluate("mine=py:bot.py:Bot greedy random --rounds 8", "whole")
    assert (results("report"), len(lines("new.jsonl"))) == (results("whole"), 16)


@pytest.mark.parametrize("spec", ["easy", "a.safetensors:level=easy"])
def test_a_level_whose_settings_have_changed_is_refused_until_it_plays_afresh(spec, monkeypatch):
    shutil.copy(SHIPPED_FILES[2], "a.safetensors")
    evaluate(f"mine={spec} greedy --rounds 2")
    assert evaluate("greedy --resume --rounds 4").status == 0
    monkeypatch.setitem(LEVELS, "easy", replace(LEVELS["easy"], strength=20))
    run = evaluate("random --resume")
    assert (run.status, '"mine" has changed since it played' in run.err) == (2, True)
    assert evaluate("random --resume --afresh mine").status == 0


def test_weights_may_move_but_not_change():
    shutil.copy(SHIPPED_FILES[2], "a.safetensors")
    evaluate("mine=a.safetensors greedy --rounds 4")
    Path("a.safetensors").rename("b.safetensors")
    assert evaluate("mine=b.safetensors --resume --rounds 8").status == 0
    shutil.copy(SHIPPED_FILES[4], "b.safetensors")
    assert '"mine" have changed' in evaluate("greedy --resume").err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--seed 0", "another seed: the report has 5, not 0"),
        ("--rule cut=false", "another rule cut"),
        ("--matches 8", "the report has rounds, not matches"),
        ("--rounds 2", "fewer rounds: the report has 4 a pairing"),
        ("--sprt", "another sequential test"),
        ("a=counter", '"a" was greedy, and is now counter'),
        ("--afresh b", 'no agent "b"'),
        ("--record bot.py --overwrite", "is not the record of the 4 games"),
    ],
)
def test_another_tournament_is_refused(options, reason):
    evaluate("a=greedy random --rounds 4 --seed 5")
    before = files()
    run = evaluate(f"random {options} --resume")
    assert (run.status, files(), Path("bot.py").read_text()) == (2, before, BOT)
    assert reason in run.err


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: text[:-99], "is damaged"),
        (lambda text: text.replace('"started":[', '"started":[1,'), "is damaged"),
        (lambda _: "[]", "is damaged"),
        (lambda text: text.replace('"version":3', '"version":4'), "Upgrade"),
    ],
)
def test_a_report_that_cannot_be_resumed_says_why(spoil, reason):
    evaluate("greedy random --rounds 4")
    Path("report/resume.json").write_text(spoil(Path("report/resume.json").read_text()))
    assert reason in evaluate("greedy random --resume").err


def test_a_report_of_the_first_release_says_why_and_no_report_starts_one():
    shutil.copytree(RELEASED, "old")
    before = files("old")
    assert "has no resume.json" in evaluate("greedy random --resume", "old").err
    assert files("old") == before
    assert "a new tournament starts" in evaluate("greedy random --rounds 4 --resume").err
    tournament = Tournament(["greedy", "random"], rounds=4)
    tournament.resume("report")
    assert summarise(tournament).to_dict()["margin"] == results("report")["margin"]


@given(st.integers(1, 40_000), st.integers(0, 40_000))
def test_the_shuffles_that_two_schedules_share_are_those_of_their_equal_chunks(shuffles, more):
    short = Schedule(Rules(), shuffles, False, 0)
    long = replace(short, shuffles=shuffles + more)
    equal = [a for a, b in zip(short.chunks(), long.chunks(), strict=False) if a == b]
    assert short.shuffles_shared_with(long) == sum(map(len, equal))
