"""That the benchmark runs and reports truly. Nothing here depends on how fast anything is."""

import json
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import pytest
from command_line import shkobba

from benchmarks import agents, results, serving, solving, tournaments
from benchmarks import training as bench_training
from benchmarks.__main__ import main
from benchmarks.rows import ROWS, Figure, Row
from shkobba_env import ShkobbaError

GROWING_RUN = """
import os, time
if os.fork():
    held = b"x" * 20 * 10**6
    os.wait()
else:
    time.sleep(1.5)
    kept, freed = (b"x" * size for size in (10**8, 10**8))
    time.sleep(0.3)
    del freed
    time.sleep(0.7)
"""


def bench(capsys, *arguments):
    main(list(arguments))
    return capsys.readouterr()


@pytest.fixture
def measured(monkeypatch):
    """Made-up figures in place of measurements, and the functions that were asked for."""
    figures = {
        "one_worker": {"speed": 120_000.0},
        "with_lookahead": {"speed": 90_000.0},
        "maskable_ppo": {"speed": 4_000.0},
        "with_playouts": {"speed": 60_000.0},
        "two_workers": {"speed": 90_000.0},
        "first_move": {"seconds": 1.25},
        "time_to_margin": {"seconds": None, "note": "not reached."},
    }
    asked = []

    def measure(function, seconds, cores):
        asked.append(function.partition(":")[2])
        return figures[asked[-1]]

    monkeypatch.setattr(results, "measure_apart", measure)
    monkeypatch.setattr(results, "usable_cores", lambda: [0, 1])
    return asked


def test_rows_have_their_ratios_and_share_a_figure(capsys, measured):
    out, _ = bench(capsys, "start", "ppo", "lookahead", "workers", "learning", "--json")
    rows = [(row["name"], row["ratio"]) for row in json.loads(out)["rows"]]
    assert rows == [
        ("start", None),
        ("ppo", 30),
        ("lookahead", 0.75),
        ("workers", 1.5),
        ("learning", None),
    ]
    assert measured.count("one_worker") == 1


def test_the_table_has_each_figure_beside_its_peer(capsys, measured):
    out, err = bench(capsys, "ppo", "learning")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    place = lines.index("PPO, one worker, moves/s 120,000 30.00×")
    assert lines[place + 1] == "sb3-contrib's MaskablePPO 4,000"
    assert "learning: not reached." in lines
    assert "Measuring" in err


def test_a_row_whose_peer_is_not_installed_has_our_figure_and_a_note(measured):
    peer = Figure("theirs", "peer:speed", optional="not_installed")
    row = Row("some", "moves/s", Figure("ours", "training:one_worker"), peer)
    (result,) = results.results_of([row], 1, print)
    assert (result.ours, result.peer) == (120_000, None)
    assert result.note == "its peer needs: pip install not_installed"


def test_two_separate_runs_are_timed_at_once_and_added_up(monkeypatch):
    both = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(bench_training, "measure_apart", lambda *_: {"speed": 100 + both.wait()})
    assert bench_training.two_separate_runs(1) == {"speed": 201}


def test_two_workers_are_not_measured_on_one_core(capsys, measured, monkeypatch):
    monkeypatch.setattr(results, "usable_cores", lambda: [0])
    assert "workers: this needs 2 cores." in bench(capsys, "workers").out
    assert measured == ["with_playouts"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["bach"], 'there is no row "bach". The rows are: batch,'),
        (["--seconds", "0"], "--seconds must be above 0"),
        (["--seconds", "nan"], "--seconds must be above 0"),
        (["start", "ppo"], 'the "bench" extra is not installed: sb3_contrib'),
    ],
)
def test_a_mistake_is_named_before_any_work(capsys, measured, monkeypatch, arguments, reason):
    monkeypatch.setattr(results, "find_spec", lambda module: None)
    with pytest.raises(ShkobbaError, match=reason):
        bench(capsys, *arguments)
    assert measured == []


@pytest.mark.slow
def test_a_row_is_measured_in_processes_of_its_own(capsys):
    out, _ = bench(capsys, "scaling", "--seconds", "0.01", "--json")
    time, memory = json.loads(out)["rows"]
    assert time["ratio"] == time["figure"] / time["peer_figure"]
    assert memory["peer_figure"] > 1024 * 2600 / 1e6  # A step's observations and masks.
    assert memory["ratio"] == pytest.approx(10, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    "figure",
    {
        figure.function: figure
        for row in ROWS
        if row.name in ("batch", "pettingzoo", "start", "ismcts", "choose", "rollouts", "workers")
        for figure in (row.ours, row.peer)
        if figure
    }.values(),
    ids=lambda figure: figure.function.partition(":")[2],
)
def test_each_figure_can_be_taken(figure, monkeypatch):
    if figure.optional:
        pytest.importorskip(figure.optional)
    once = cache(subprocess.check_output)  # A command that is timed several times runs once.
    monkeypatch.setattr(subprocess, "check_output", lambda words, **how: once(tuple(words), **how))
    monkeypatch.setattr(agents, "WORLDS", 2)
    assert resolve_name(figure.function)(0.001)[figure.key] > 0


@pytest.mark.slow
def test_maskable_ppo_can_be_timed():
    assert bench_training.maskable_ppo(0.001, environments=2)["speed"] > 0


@pytest.mark.slow
def test_training_stops_at_the_first_check_that_shows_the_margin():
    figures = bench_training.time_to_margin(0, margin=-10, rounds=20, every=30_000)
    assert figures["seconds"] > 0
    assert figures["note"].startswith("reached after 3")


def test_the_sampled_memory_of_a_run_is_that_of_all_its_processes(tmp_path, monkeypatch):
    """In place of the run, a process holds 20 MB. Its child then takes 200 MB, and keeps 100."""
    (script := tmp_path / "run.py").write_text(GROWING_RUN)
    start = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **how: start([sys.executable, "-S", script], **how)
    )
    figures = bench_training.quickstart_memory(0)
    assert 20 < figures["early"] < 60
    assert figures["late"] - figures["early"] == pytest.approx(100, abs=10)
    assert figures["peak"] - figures["early"] == pytest.approx(200, abs=10)


def test_a_process_is_charged_its_own_memory_and_time():
    idle, busy = (
        agents.cost_of_python(["-S", "-c", code])
        for code in ("pass", "import time; held = b'x' * 10**8; time.sleep(0.2)")
    )
    assert idle.megabytes < 30  # This process, its parent, is far larger.
    assert busy.megabytes - idle.megabytes == pytest.approx(100, abs=5)
    assert busy.seconds > 0.2


@pytest.mark.slow
def test_a_hint_is_timed_with_an_empty_cache_only_when_cold(monkeypatch):
    asked = []

    def cost(arguments, **environment):
        caches = [list(Path(folder).glob("**/*.nb?")) for folder in environment.values()]
        asked.append((list(environment), caches, shkobba(*arguments[2:]).status))
        return agents.ProcessCost(seconds=len(asked), megabytes=100)

    monkeypatch.setattr(agents, "cost_of_python", cost)
    assert agents.warm_hint(0) == {"seconds": 3, "megabytes": 100}  # The first run is left out.
    assert agents.cold_hint(0)["seconds"] == 5
    assert asked == [([], [], 0)] * 4 + [(["NUMBA_CACHE_DIR"], [[]], 0)]


def test_a_tournaments_figures_can_be_taken(monkeypatch):
    monkeypatch.setattr(tournaments, "_cost", tournaments._timed)  # All in this process.
    figures = tournaments.tournament_costs(0.0003)
    for row in ROWS:
        if row.name == "tournament":
            assert min(figures[row.ours.key], figures[row.peer.key]) > 0


@pytest.mark.slow
def test_a_server_is_timed_only_while_it_answers_with_moves(monkeypatch):
    monkeypatch.setattr(serving, "ROUNDS", 1)
    assert min(serving.served_lines(0.001).values()) > 0
    refusing = "import sys\nfor _ in sys.stdin: print('{\"error\": 1}', flush=True)"
    with serving.client_of([sys.executable, "-S", "-c", refusing]) as client:
        for way in (client.all_at_once, client.one_by_one):
            with pytest.raises(RuntimeError, match="instead of a move"):
                way([b"{}\n"] * 3)


@pytest.mark.slow
def test_both_solvers_count_the_turns_of_one_iteration(monkeypatch):
    monkeypatch.setattr(solving, "POSITIONS", 1)
    monkeypatch.setattr(solving, "speed_of", lambda work, _: work())
    assert solving.leduc_cfr(0) == 936
    assert 5_000 < solving.fifth_deal_cfr(0) < 200_000
    assert min(solving.solve_here(0).values()) > 0
