import csv
import json
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from command_line import disk_with_room_for, shkobba

from shkobba_env import Rules, ShkobbaError
from shkobba_eval import Estimate, Tournament, summarise, write_report

NAMES = ["<img src onerror><b>&amp;", '@SUM(1,"2")', "-007", "شكبة"]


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
    rules = Rules(target=5, cut_shown=False, win_by=2, queen_is_eight=True)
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
    _, command, *words = shlex.split(first["setup"]["command"])
    again = json.loads(shkobba(command, "--json", "--workers", 1, *words).out)
    assert again["pairings"] == first["pairings"]
    assert again["setup"]["rules"] == first["setup"]["rules"]
    assert (first["setup"]["rules"]["win_by"], first["setup"]["rules"]["cut"]) == (2, True)
    assert {"python", "shkobba", "numba"} <= set(first["setup"]["versions"])


@pytest.mark.parametrize("players", [2, 4])
def test_what_one_deal_cannot_measure_is_left_empty(tmp_path, players):
    page = report(tmp_path, ["greedy", "greedy"], rounds=2, rules=Rules(players=players))
    assert "too few games" in page.texts
    assert not any(word in ("nan", "inf") for text in page.texts for word in text.split())
    assert results(tmp_path)["margin_ci95"] == [None, None]


def test_the_page_follows_the_rules(folder, tmp_path):
    texts = Page(folder / "report.html").texts
    assert any("cut_shown=false, win_by=2, queen_is_eight=true, seed 9" in text for text in texts)
    assert texts.index("7♦") < texts.index("Q♦") < texts.index("J♦")
    uncut = report(tmp_path, ["greedy", "random"], rounds=2, rules={"cut": False})
    assert "At the cut" in set(texts) - set(uncut.texts)


@pytest.fixture(scope="module")
def summary():
    tournament = Tournament(["counter", "greedy", "random"], rounds=20)
    tournament.play(workers=1)
    return summarise(tournament)


@pytest.mark.parametrize(
    ("margin", "verdict"),
    [
        (Estimate(0.26, 0.07, 0.45), "and is the stronger head to head"),
        (Estimate(0.1, -0.1, 0.3), "but head to head there is no clear difference"),
        (Estimate(-0.3, -0.5, -0.1), "but is the weaker head to head"),
    ],
)
def test_the_headline_judges_by_the_pairs_own_games_and_the_ratings_shown(summary, margin, verdict):
    first, second, third = summary.standings
    first = replace(first, name="counter", rating=Estimate(94.6, 50, 140))
    second = replace(second, name="greedy", rating=Estimate(90.4, 50, 140))
    pairings = [replace(summary.pairings[0], margin=margin)]
    changed = replace(summary, standings=[first, second, third], pairings=pairings)
    assert changed.headline() == f"counter ranks first, 5 Elo above greedy, {verdict}."


def test_in_matches_the_cells_and_the_headline_both_go_by_the_wins(summary, tmp_path):
    wins = Estimate(0.55, 0.45, 0.65)
    pairing = replace(summary.pairings[0], margin=Estimate(0.5, 0.2, 0.8), win_rate=wins)
    standings = [each for each in summary.standings if each.name != "random"]
    changed = replace(summary, unit="matches", pairings=[pairing], standings=standings)
    page = write_report(changed, tmp_path)
    assert "no clear difference" in changed.headline()
    assert page.read_text("utf-8").count('class="unclear"') == 2
    assert "45.0% to 65.0%" in Page(page).texts


@pytest.mark.parametrize(
    ("margin", "advice"),
    [
        (
            Estimate(0.1, -0.1, 0.3),
            "About 8,200 rounds would settle a lead of 0.10 points a round.",
        ),
        (
            Estimate(0, -0.2, 0.2),
            "About 200,000 rounds would settle a lead of 0.02 points a round.",
        ),
        (Estimate(0.3, 0.1, 0.5), ""),
        (Estimate(0, 0, 0), ""),
    ],
)
def test_an_unclear_result_says_how_many_rounds_would_settle_it(summary, margin, advice):
    standings = [each for each in summary.standings if each.name != "random"]
    pairings = [replace(summary.pairings[0], margin=margin, games=1000)]
    assert replace(summary, standings=standings, pairings=pairings).how_to_settle() == advice


def test_a_full_disk_leaves_the_old_report_whole(summary, tmp_path):
    report(tmp_path, ["greedy", "greedy"], rounds=2)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    room = len(json.dumps(summary.to_dict(), indent=2)) + 10  # Only the page doesn't fit.
    with disk_with_room_for(room), pytest.raises(ShkobbaError, match="cannot write a report"):
        write_report(summary, tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
