import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from command_line import SHKOBBA, shkobba
from faulty_bots import assert_none_is_left, faulty_bot, wait_until

from shkobba_eval.tournament.workers import STOP_SIGNALS


def evaluate(*arguments):
    return shkobba("eval", "--workers", 1, *arguments)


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


def test_a_large_field_fits_a_terminal_with_its_numbers_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    arguments = ["greedy", *["random"] * 9, "--rounds", 2]
    out, data = evaluate(*arguments).out, json.loads(evaluate(*arguments, "--json").out)
    assert max(map(len, out.splitlines())) <= 80
    assert all(f"{each['points_for']['karta']:.3f}" in out for each in data["standings"])
    assert "#10" in out.partition("a round")[2]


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
        ("random --target 21 --rule target=11", "given twice"),
        ("random --matches 2 --sprt-gap 0.5", "below 0.5"),
        ("random --move-timeout 0", "above 0 seconds"),
        ("random --workers 0", "workers must be"),
        ("random --record .", "cannot write"),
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
def test_a_full_disk_is_reported_and_the_results_are_still_printed():
    run = evaluate("greedy", "random", "--record", "/dev/full")
    assert run.status == 2
    assert "No space left" in run.err
    assert "PARTIAL RESULTS" in run.out


def test_a_bots_failure_is_reported_with_the_results_so_far(tmp_path):
    bot = faulty_bot(tmp_path, "crash", 400)
    run = evaluate(bot, "greedy", "--report", tmp_path / "report", "--json")
    assert run.status == 2
    assert f'the bot "{bot}" exited with status 3' in run.err
    assert (tmp_path / "view.json").read_text() in run.err
    saved = json.loads((tmp_path / "report" / "results.json").read_text())
    assert saved == json.loads(run.out)
    assert (saved["partial"], saved["games"]) == (True, 16)


@pytest.fixture
def stuck_tournament(tmp_path):
    """Starts the command, and returns once it has some results and its bot hangs."""
    processes = []

    def start(workers):
        record, bot = tmp_path / "games.jsonl", faulty_bot(tmp_path, "hang", 400)
        options = ["--workers", str(workers), "--move-timeout", "300", "--record", record]
        process = subprocess.Popen(
            [*SHKOBBA, "eval", bot, "greedy", *options, "--report", tmp_path / "report"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A test run in the background would pass on that it ignores these.
            preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in STOP_SIGNALS],
        )
        processes.append(process)
        wait_until(lambda: (tmp_path / "hanging").exists() and record.stat().st_size, 600)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("workers", "stop"),
    [(1, signal.SIGINT), (2, signal.SIGINT), (1, signal.SIGTERM), (2, signal.SIGHUP)],
)
def test_ctrl_c_prints_and_saves_the_results_so_far(tmp_path, stuck_tournament, workers, stop):
    process = stuck_tournament(workers)
    os.killpg(process.pid, stop)  # A terminal signals the workers too.
    out, err = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in err
    assert out.startswith("PARTIAL RESULTS")
    assert_none_is_left(tmp_path)

    saved = json.loads((tmp_path / "report" / "results.json").read_text())
    assert saved["partial"]
    assert saved["games"] == len((tmp_path / "games.jsonl").read_text().splitlines()) >= 16
    assert "Partial results" in (tmp_path / "report" / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_workers_stop_their_bots_even_if_the_command_is_killed(tmp_path, stuck_tournament):
    process = stuck_tournament(2)
    process.kill()
    process.communicate(timeout=60)  # The workers hold the pipes until they end.
    assert_none_is_left(tmp_path)
