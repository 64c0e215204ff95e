"""`examples/tour.ipynb` in a real kernel, with cells of our own after it."""

import json
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

pytestmark = pytest.mark.slow

TOUR = Path(__file__).parents[1] / "examples" / "tour.ipynb"
SMALL = {
    "STEPS, ROUNDS, POSITIONS = 1_200_000, 2000, 8": "STEPS, ROUNDS, POSITIONS = 20_000, 40, 1",
    '{"steps": STEPS}': '{"steps": STEPS, "evaluation.rounds": 8, "evaluation.final_rounds": 8}',
    ".play()": ".play(workers=2)",
}
INTERRUPTED = """
import itertools, signal, sys
from shkobba_eval import duel

class Impatient(Hoarder):
    fingerprint, turns = "impatient", itertools.count()
    def choose(self, view):
        if next(self.turns) == 400:
            signal.raise_signal(signal.SIGINT)
        return super().choose(view)

stopped = Tournament([Impatient(), "greedy"], rounds=32)
"""
OURS = {
    "setup": INTERRUPTED,
    "stop a tournament": "stopped.play(workers=1)",
    "partial tournament": "stopped",
    "whole tournament": "stopped.play(workers=1, quiet=True)",
    "stop a duel": "Impatient.turns = itertools.count(); duel(Impatient(), 'greedy', rounds=64)",
    "partial duel": "sys.last_value.result",
}


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """The outputs of each cell by its source, what was on show meanwhile, and the folder."""
    folder, tour = tmp_path_factory.mktemp("tour"), nbformat.read(TOUR, as_version=4)
    for old, new in SMALL.items():
        (cell,) = (each for each in tour.cells if old in each.source)
        cell.source = cell.source.replace(old, new)
    for name, source in OURS.items():
        tags = ["raises-exception"] * name.startswith("stop")
        tour.cells.append(new_code_cell(source, metadata={"tags": tags}))

    class Watcher(NotebookClient):
        def process_message(self, message, cell, index):
            if message["msg_type"] in ("display_data", "update_display_data"):
                shown.setdefault(cell.source, []).append(message["content"]["data"])
            return super().process_message(message, cell, index)

    shown = {}
    Watcher(tour, timeout=900, resources={"metadata": {"path": folder}}).execute()
    return {cell.source: cell.get("outputs") for cell in tour.cells}, shown, folder


def of_cell(by_source, words):
    return next((each for source, each in by_source.items() if words in source), [])


def result_of(outputs, words):
    (result,) = (each for each in of_cell(outputs, words) if each.output_type == "execute_result")
    return result.data


def test_the_tour_draws_its_results_and_exports_a_bot(notebook):
    outputs, shown, folder = notebook
    assert "Trained on" in result_of(outputs, "run = train")["text/html"]
    assert "data:image/png" in result_of(outputs, "Game(seed=7)")["text/html"]
    assert any("image/png" in each for each in of_cell(shown, "curves.plot"))
    assert ">hoarder</td>" in result_of(outputs, "tournament = ")["text/html"]
    assert "a best response wins" in result_of(outputs, "exploit(agent")["text/html"]
    assert json.loads((folder / "runs" / "tour-bot" / "package.json").read_text())["name"]


@pytest.mark.parametrize("words", ["run = train", "tournament = ", "exploit(agent"])
def test_long_work_shows_a_bar_that_goes_when_it_is_done(notebook, words):
    first, *_, last = (each["text/html"] for each in of_cell(notebook[1], words))
    assert ("<progress" in first, last) == (True, "")


def test_an_interruption_keeps_what_was_done_and_a_quiet_tournament_goes_on(notebook):
    outputs, shown, _ = notebook
    for name in ("stop a tournament", "stop a duel"):
        assert outputs[OURS[name]][-1].ename == "KeyboardInterrupt"
    for name in ("partial tournament", "partial duel"):
        heading, played, *_ = outputs[OURS[name]][-1].data["text/plain"].splitlines()
        assert (heading[:15], played[:9]) == ("PARTIAL RESULTS", "16 rounds")
    assert outputs[OURS["whole tournament"]][-1].data["text/plain"].startswith("32 rounds")
    assert OURS["whole tournament"] not in shown
