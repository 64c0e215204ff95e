import json
from dataclasses import replace

import numpy as np
import pytest
from command_line import shkobba

import shkobba_eval
from shkobba_env import Rules
from shkobba_eval.reports.insights import page_files


def study(rules, matches):
    return shkobba_eval.insights("greedy", rules=rules, matches=matches)


@pytest.fixture(scope="module")
def insights():
    return study(Rules(), matches=5000)


def test_the_cut_shows_a_known_rule(insights):
    assert insights.keep_shares(least=1).tolist() == [[1] * 10, [0] * 5 + [1] * 5]
    page = page_files(insights)["insights.html"].decode()
    assert "Keep any diamond." in page
    assert "Of the other suits, keep 6, 7, J, Q and K, and throw A, 2, 3, 4 and 5." in page


def test_the_starters_lead_is_the_sum_of_its_parts_and_has_students_interval():
    few = study(Rules(target=1, ten_diamonds_wins=False), matches=3)
    leads = few.starter_leads()
    total = leads.pop("points")
    assert sum(each.mean for each in leads.values()) == pytest.approx(total.mean)
    points = few.rounds["result"]["points"][:3]
    error = np.std(points[:, 0] - points[:, 1], ddof=1) / np.sqrt(3)
    assert total.high - total.mean == pytest.approx(4.303 * error, rel=1e-3)
    assert error > 0


def test_a_lead_in_points_raises_the_chance_of_winning(insights):
    odds = insights.odds(least=30)
    assert odds[1, 5].high < odds[0, 0].low < odds[0, 0].high < odds[5, 1].low
    assert odds[0, 0].high - odds[0, 0].mean == pytest.approx(1.96 * 0.5 / 5000**0.5, rel=0.02)
    assert (1, 0) not in odds  # No round gives a single point and lets the winner start.


def test_the_odds_have_axis_titles_errors_every_row_and_a_word_on_their_gaps(insights):
    page = page_files(insights)["insights.html"].decode()
    assert all(title in page for title in ("The other side's score", "The starter&#39;s score"))
    assert all(f'<th scope="row">{score}</th>' in page for score in range(11))
    assert page.count("<small>±") == len(insights.table("odds")) > 20
    assert "More matches would fill" in page


def test_without_a_cut_each_round_still_has_its_starter_and_scores():
    rounds = study(Rules(cut=False, win_by=2), matches=2).rounds
    rounds = rounds[rounds["match"] == 0]
    assert rounds["first"].tolist() == [index % 2 for index in range(len(rounds))]
    totals = rounds["result"]["points"].cumsum(axis=0)
    assert rounds["scores"].tolist() == [[0, 0], *totals[:-1].tolist()]
    assert len(rounds) > 2


def test_the_page_follows_the_rules_explains_its_gaps_and_keeps_a_name_as_text():
    few = study(Rules(cut=False), matches=2)
    page = page_files(replace(few, agent="<b>x"))["insights.html"].decode()
    assert "What &lt;b&gt;x has learnt" in page
    assert "to 11 points, cut=false" in page
    assert "The cut" not in page
    assert "No score began 100 rounds" in page


def test_the_command_writes_a_page_and_overwrites_nothing(tmp_path):
    run = shkobba("insights", "greedy", "--matches", "2e2", "--target", 3, "--out", tmp_path)
    assert run.out.splitlines()[-1] == f"The page: {tmp_path / 'insights.html'}"
    assert "200 matches against itself" in (tmp_path / "insights.html").read_text("utf-8")
    assert json.loads((tmp_path / "insights.json").read_text())["cuts_kept"]["plain"][9] == 1
    assert shkobba("insights", "greedy", "--out", tmp_path).status == 2
