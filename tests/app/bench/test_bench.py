"""That the benchmark runs and reports truly. Nothing here depends on how fast anything is."""

import json
from pkgutil import resolve_name

import pytest

from shkobba_app.bench import rows as bench_rows
from shkobba_app.bench import training as bench_training
from shkobba_app.bench.rows import ROWS
from shkobba_app.cli import main


def bench(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["bench", *arguments])
    return stop.value.code, *capsys.readouterr()


@pytest.fixture
def measured(monkeypatch):
    """Made-up figures in place of measurements, and the functions that were asked for."""
    figures = {
        "one_worker": {"speed": 120_000.0},
        "maskable_ppo": {"speed": 4_000.0},
        "two_workers": {"speed": 180_000.0},
        "first_move": {"seconds": 1.25},
        "time_to_margin": {"seconds": None, "note": "not reached."},
    }
    asked = []

    def measure(function, seconds, cores):
        asked.append(function.partition(":")[2])
        return figures[asked[-1]]

    monkeypatch.setattr(bench_rows, "measure_apart", measure)
    monkeypatch.setattr("shkobba_env.machine.usable_cores", lambda: [0, 1])
    return asked


def test_rows_are_judged_by_their_targets_and_share_a_figure(capsys, measured):
    status, out, _ = bench(capsys, "start", "ppo", "workers", "learning", "--json")
    rows = [(row["name"], row["ratio"], row["met"]) for row in json.loads(out)["rows"]]
    assert status == 0
    assert rows == [
        ("start", None, True),
        ("ppo", 30, True),
        ("workers", 1.5, False),
        ("learning", None, None),
    ]
    assert measured.count("one_worker") == 1


def test_the_table_has_each_figure_beside_its_peer(capsys, measured):
    _, out, err = bench(capsys, "ppo", "learning")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    place = lines.index("PPO, one worker, moves/s 120,000 30.00× ≥ 25× yes")
    assert lines[place + 1] == "sb3-contrib's MaskablePPO 4,000"
    assert "learning: not reached." in lines
    assert "Measuring" in err


def test_two_workers_are_not_measured_on_one_core(capsys, measured, monkeypatch):
    monkeypatch.setattr("shkobba_env.machine.usable_cores", lambda: [0])
    assert "workers: this needs 2 cores." in bench(capsys, "workers")[1]
    assert measured == ["one_worker"]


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
    monkeypatch.setattr(bench_rows, "find_spec", lambda module: None)
    status, _, err = bench(capsys, *arguments)
    assert (status, measured) == (2, [])
    assert reason in err


@pytest.mark.slow
def test_a_row_is_measured_in_processes_of_its_own(capsys):
    status, out, _ = bench(capsys, "scaling", "--seconds", "0.01", "--json")
    time, memory = json.loads(out)["rows"]
    assert status == 0
    assert time["ratio"] == time["figure"] / time["peer_figure"]
    assert memory["peer_figure"] > 1024 * 2600 / 1e6  # A step's observations and masks.
    assert memory["ratio"] == pytest.approx(10, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    "figure",
    {
        figure.function: figure
        for row in ROWS
        if row.name in ("batch", "pettingzoo", "start", "ismcts", "workers")
        for figure in (row.ours, row.peer)
        if figure
    }.values(),
    ids=lambda figure: figure.function.partition(":")[2],
)
def test_each_figure_can_be_taken(figure):
    assert resolve_name(figure.function)(0.001)[figure.key] > 0


@pytest.mark.slow
def test_maskable_ppo_can_be_timed():
    assert bench_training.maskable_ppo(0.001, environments=2)["speed"] > 0


@pytest.mark.slow
def test_training_stops_at_the_first_check_that_shows_the_margin():
    figures = bench_training.time_to_margin(0, margin=-10, rounds=20, every=30_000)
    assert figures["seconds"] > 0
    assert figures["note"].startswith("reached after 3")


@pytest.mark.slow
def test_the_memory_of_a_run_is_sampled():
    brief = ["steps=1", "evaluation.rounds=4", "evaluation.final_rounds=4"]
    figures = bench_training.quickstart_memory(0, brief)
    assert figures["peak"] >= max(figures["early"], figures["late"]) > 100
