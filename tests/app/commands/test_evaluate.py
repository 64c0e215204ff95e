import json
import os
import re
import shlex
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from command_line import SHKOBBA, disk_with_room_for, shkobba
from faulty_bots import assert_none_is_left, faulty_bot, wait_until

from shkobba_env.system.signals import STOP_SIGNALS


def evaluate(*arguments):
    return shkobba("eval", *([] if "--workers" in arguments else ["--workers", 1]), *arguments)


@pytest.mark.parametrize("unit", ["rounds", "matches"])
def test_json_gives_the_first_agents_margin_and_win_rate(unit):
    run = evaluate("random", "greedy", f"--{unit}", 40, "--json")
    result = json.loads(run.out)
    assert (run.status, result["games"], result["unit"], result["partial"]) == (0, 40, unit, False)
    assert result["margin_ci95"][0] < result["margin"] < result["margin_ci95"][1] < 0
    assert result["win_rate_ci95"][0] <= result["win_rate"] < result["win_rate_ci95"][1] < 0.5


def test_two_agents_get_a_conclusion_and_the_points_by_category():
    out = evaluate("random", "greedy", "--rounds", 100).out
    assert out.endswith("greedy is stronger than random.\n")
    assert all(category in out for category in ("karta", "dinari", "hayya", "barmila", "shkobbas"))


@pytest.mark.parametrize("width", [40, 80])
def test_a_large_field_fits_a_terminal_with_its_numbers_whole(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    arguments = ["greedy", *["random"] * 7, "--rounds", 2]
    out, data = evaluate(*arguments).out, json.loads(evaluate(*arguments, "--json").out)
    assert max(map(len, out.splitlines())) <= width
    for each in data["standings"]:
        assert {f"{each['points_for']['karta']:.3f}", f"{each['rating']:+z.0f}"} < set(out.split())
    assert "#8" in out.rpartition("a round")[2]


def test_a_log_gets_the_progress_and_a_path_to_paste(tmp_path):
    progress, where = evaluate(
        "greedy", "random", "--rounds", 4, "--report", tmp_path / "a b"
    ).err.splitlines()
    assert progress.endswith("0 of 4 rounds")
    assert shlex.split(where) == ["Report:", str(tmp_path / "a b" / "report.html")]


def test_a_tilde_before_no_users_name_is_part_of_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluate("greedy", "random", "--rounds", 2, "--report", "~typo", "--record", "~typo/games")
    assert {"report.html", "games"} < {path.name for path in Path("~typo").iterdir()}


def test_more_workers_than_the_memory_holds_are_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr("shkobba_env.machine._machine_memory", lambda: 3e9)
    run = evaluate("greedy", "random", "--rounds", "1e6", "--workers", 500)
    assert run.status == 2
    assert re.search(r"500 workers needs about 50\.0 GB of memory, and at most 3\.0 GB", run.err)


def test_what_an_agent_prints_stays_out_of_the_results(tmp_path):
    (tmp_path / "chatty.py").write_text(
        "from shkobba_agents.baselines.heuristics import GreedyAgent\n"
        "class Chatty(GreedyAgent):\n"
        "    def act(self, views):\n"
        "        print('thinking')\n"
        "        return super().act(views)\n"
    )
    run = evaluate(f"py:{tmp_path}/chatty.py:Chatty", "greedy", "--rounds", 2, "--json")
    assert json.loads(run.out)["margin"] == 0
    assert "thinking" in run.err


@pytest.mark.slow
def test_what_native_code_prints_stays_out_of_the_results_even_at_exit(tmp_path):
    (tmp_path / "loud.py").write_text(
        "import atexit, ctypes\n"
        "atexit.register(print, 'goodbye')\n"
        "class Loud:\n"
        "    def choose(self, view):\n"
        "        ctypes.CDLL(None).puts(b'thinking')\n"
        "        return view['legal'][0]\n"
    )
    arguments = f"eval py:{tmp_path}/loud.py:Loud greedy --rounds 2 --json".split()
    run = subprocess.run([*SHKOBBA, *arguments], capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["games"] == 2
    assert {"thinking", "goodbye"} < set(run.stderr.split())


def test_a_name_cannot_steer_the_terminal():
    out = evaluate("[red]\x1b[2J=greedy", "random", "--rounds", 2).out
    assert "[red]\\x1b[2J" in out
    assert "\x1b" not in out


def test_the_rules_come_from_the_options():
    options = ["--players", 4, "--target", 21, "--rule", "cut-shown=False", "--rounds", 2]
    rules = json.loads(evaluate("greedy+counter", "random", *options, "--json").out)["setup"][
        "rules"
    ]
    assert (rules["players"], rules["target"], rules["cut_shown"]) == (4, 21, False)


def test_the_sequential_test_gives_its_verdict():
    assert (
        "greedy is stronger than random (sequential" in evaluate("random", "greedy", "--sprt").out
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "from 2 to 64 agents"),
        ("gredy", 'Did you mean "greedy"?'),
        ("pimc:world=3", 'no setting "world"'),
        ("cmd:'", "No closing quotation"),
        ("random --rounds 3", "must be even"),
        ("random --rounds many", "--rounds"),
        ("random --rounds 2 --matches 2", "one of the two"),
        ("random --players 3", "2 or 4"),
        ("random --rule cut_show=false", 'Did you mean "cut_shown"?'),
        ("random --rule cut_shown", "KEY=VALUE"),
        ("random --rule win_by=3", "must be 1 or 2"),
        ("random --target 21 --rule target=11", "given twice"),
        ("random --matches 2 --sprt-gap 0.5", "below 0.5"),
        ("random --move-timeout 0", "above 0 seconds"),
        ("random --workers 0", "workers must be"),
        ("random --record .", "cannot write"),
        ("random --rounds 2 --rounds 4", "--rounds is given 2 times"),
        ("random --resume", "--resume needs --report"),
        (
            "random --matches 2 --episode endgame",
            "with --episode endgame, give the number of games as --rounds",
        ),
        ("random --episode round --position shipped", "--position is for the endgame"),
        ("random --episode endgame --remove-luck", "--remove-luck is for whole rounds"),
        ("random --episode endgame --players 4", "has other rules"),
        ("random --cross-play counter --players 2", "need four players"),
        ("random --cross-play counter --sprt", "--sprt is not for --cross-play"),
    ],
)
def test_a_mistake_exits_with_status_2_and_its_cause(arguments, reason):
    run = evaluate("greedy", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert reason in run.err


@pytest.mark.parametrize(("option", "file"), [("--record", ""), ("--report", "results.json")])
def test_earlier_results_are_replaced_only_on_request_and_only_by_new_ones(tmp_path, option, file):
    path = tmp_path / "new" / "out"
    assert evaluate("greedy", "random", "--rounds", 4, option, path).status == 0
    earlier = (path / file).read_text()

    assert "add --overwrite" in evaluate("greedy", "counter", option, path).err
    assert evaluate("greedy", "mistyped", option, path, "--overwrite").status == 2
    assert (path / file).read_text() == earlier

    assert evaluate("greedy", "counter", "--rounds", 2, option, path, "--overwrite").status == 0
    assert "counter" in (path / file).read_text()
    assert "random" not in (path / file).read_text()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported():
    run = evaluate("greedy", "random", "--record", "/dev/full")
    assert run.status == 2
    assert "No space left" in run.err


def test_a_record_that_fills_the_disk_has_whole_lines_or_the_old_games(tmp_path):
    arguments = ("greedy", "random", "--record", record := tmp_path / "games.jsonl", "--overwrite")
    with disk_with_room_for(20_000):
        run = evaluate(*arguments)
    assert "cannot write" in run.err
    assert run.out.startswith("PARTIAL RESULTS")
    earlier = record.read_text()
    assert len(list(map(json.loads, earlier.splitlines()))) == 16
    with disk_with_room_for(5000):
        assert "cannot write" in evaluate(*arguments, "--seed", 1).err
    assert [path.read_text() for path in tmp_path.iterdir()] == [earlier]


def test_a_bots_failure_is_reported_with_the_results_so_far(tmp_path):
    bot = faulty_bot(tmp_path, "crash", 400)
    run = evaluate(bot, "greedy", "--report", tmp_path / "report", "--json")
    assert run.status == 2
    assert f'the bot "{bot}" exited with status 3' in run.err
    assert (tmp_path / "view.json").read_text() in run.err
    saved = json.loads((tmp_path / "report" / "results.json").read_text())
    assert saved == json.loads(run.out)
    assert (saved["partial"], saved["games"]) == (True, 16)


def stuck_tournament(folder):
    """A command whose bot hangs once there are some results, and a way to wait for that."""
    record, bot = folder / "games.jsonl", faulty_bot(folder, "hang", 400)
    options = ["--move-timeout", "300", "--record", record, "--report", folder / "report"]
    return ["eval", bot, "greedy", *options], lambda: wait_until(
        lambda: (folder / "hanging").exists() and record.stat().st_size, 600
    )


def assert_stopped_and_saved(folder, status, out):
    assert status == 130
    assert out.startswith("PARTIAL RESULTS")
    assert_none_is_left(folder)
    saved = json.loads((folder / "report" / "results.json").read_text())
    assert saved["partial"]
    assert saved["games"] == len((folder / "games.jsonl").read_text().splitlines()) >= 16
    assert "Partial results" in (folder / "report" / "report.html").read_text("utf-8")


@pytest.mark.parametrize("stop", STOP_SIGNALS, ids=lambda stop: stop.name)
def test_a_signal_prints_and_saves_the_results_so_far(tmp_path, stop):
    arguments, wait = stuck_tournament(tmp_path)
    ours = threading.get_ident()
    before = signal.signal(stop, signal.SIG_DFL)  # A test run in the background ignores some.
    try:
        threading.Thread(
            target=lambda: (wait(), signal.pthread_kill(ours, stop)), daemon=True
        ).start()
        run = shkobba(*arguments, "--workers", 1)
    finally:
        signal.signal(stop, before)
    assert_stopped_and_saved(tmp_path, run.status, run.out)


@pytest.fixture
def stuck_workers(tmp_path):
    arguments, wait = stuck_tournament(tmp_path)
    process = subprocess.Popen(
        [*SHKOBBA, *arguments, "--workers", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in STOP_SIGNALS],
    )
    try:
        wait()
        yield process
    finally:
        process.kill()
        process.communicate()


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=lambda stop: stop.name)
def test_workers_leave_a_signal_to_the_command(tmp_path, stuck_workers, stop):
    os.killpg(stuck_workers.pid, stop)  # A terminal signals the workers too.
    out, err = stuck_workers.communicate(timeout=60)
    assert "Traceback" not in err
    assert_stopped_and_saved(tmp_path, stuck_workers.returncode, out)


@pytest.mark.slow
def test_workers_stop_their_bots_even_if_the_command_is_killed(tmp_path, stuck_workers):
    stuck_workers.kill()
    stuck_workers.communicate(timeout=60)  # The workers hold the pipes until they end.
    assert_none_is_left(tmp_path)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_error_in_a_users_agent_shows_their_lines_alone(tmp_path, workers):
    (tmp_path / "faulty.py").write_text(
        "from shkobba_agents import Agent\n"
        "class Faulty(Agent):\n"
        "    def act(self, views):\n"
        "        return {}['hand']\n"
    )
    spec = f"py:{tmp_path / 'faulty.py'}:Faulty"
    run = shkobba("eval", spec, "greedy", "--rounds", 400, "--workers", workers)
    assert run.status == 2
    assert "return {}['hand']" in run.err
    assert "KeyError: 'hand'" in run.err
    assert run.err.count("File ") == 1
