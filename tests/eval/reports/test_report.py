import csv
import json
import shlex
from html.parser import HTMLParser

import pytest
from command_line import shkobba

from shkobba_env import Rules
from shkobba_eval import Tournament, speed, summarise, write_report

NAMES = ["<img src onerror><b>&amp;", '@SUM(1,"2")', "007", "شكبة"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


def report(folder, agents, **settings):
    tournament = Tournament(agents, **settings)
    tournament.play(workers=1)
    return Page(write_report(summarise(tournament), folder))


def results(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads((folder / "results.json").read_text(), parse_constant=refuse)


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    specs = ["random", "greedy", "counter", "random"]
    rules = Rules(target=5, cut_shown=False)
    report(folder, list(map("{}={}".format, NAMES, specs)), matches=4, rules=rules, seed=9)
    return folder


def test_the_page_needs_no_other_file_and_names_stay_text(folder):
    page = Page(folder / "report.html")
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert not any("url(" in text or "@import" in text for text in page.texts)
    assert set(NAMES) <= set(page.texts)


def test_the_page_shows_the_figures_of_the_json(folder):
    texts = Page(folder / "report.html").texts
    for pairing in results(folder)["pairings"]:
        assert f"{pairing['margin']:+z.2f}" in texts
    for standing in results(folder)["standings"]:
        assert f"{standing['rating']:+z.0f}" in texts


def test_names_stay_text_in_a_spreadsheet(folder):
    standings, pairings = sheet(folder / "standings.csv"), sheet(folder / "pairings.csv")
    expected = {f"'{name}" for name in NAMES[:3]} | {"شكبة"}
    assert {row["name"] for row in standings} == expected
    assert {row[side] for row in pairings for side in "ab"} == expected
    assert [
        [float(row["margin_ci95_low"]), float(row["margin_ci95_high"])] for row in pairings
    ] == [pairing["margin_ci95"] for pairing in results(folder)["pairings"]]


def test_the_reports_command_repeats_the_tournament(folder):
    first = results(folder)
    again = shkobba(*shlex.split(first["setup"]["command"])[1:], "--json", "--workers", 1)
    assert json.loads(again.out)["pairings"] == first["pairings"]
    assert {"python", "shkobba", "numba"} <= set(first["setup"]["versions"])


@pytest.mark.parametrize("players", [2, 4])
def test_what_one_deal_cannot_measure_is_left_empty(tmp_path, players):
    page = report(tmp_path, ["greedy", "greedy"], rounds=2, rules=Rules(players=players))
    assert "too few games" in page.texts
    assert not any(word in ("nan", "inf") for text in page.texts for word in text.split())
    assert results(tmp_path)["margin_ci95"] == [None, None]


@pytest.mark.slow
def test_the_speed_benchmark_gives_every_figure():
    figures = speed.measure(100)
    assert figures.pop("same_result") is True
    assert all(figure > 0 for figure in figures.values())
