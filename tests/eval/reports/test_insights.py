import numpy as np
import pytest
from command_line import shkobba
from PIL import Image

from shkobba_agents import load_agent
from shkobba_env import Rules
from shkobba_eval.reports.insights import study
from shkobba_eval.reports.rendering import render


@pytest.fixture(scope="module")
def insights():
    return study(load_agent("greedy"), Rules(), matches=5000, seed=0)


def test_the_cut_shows_a_known_rule(insights):
    expected = np.zeros((10, 4))
    expected[:, 0] = expected[5:] = 1
    assert (insights.keep_shares() == expected).all()


def test_the_starters_lead_is_the_sum_of_its_parts(insights):
    leads = insights.starter_leads()
    total = leads.pop("points")
    assert len(total) == 5000
    assert (sum(leads.values()) == total)[np.abs(total) != 10].all()


def test_a_lead_in_points_raises_the_chance_of_winning(insights):
    shares = insights.winning_shares(least=30)
    assert shares[1, 5] + 0.1 < shares[0, 0] < shares[5, 1] - 0.1
    assert np.isnan(shares[1, 0])  # No round gives a single point and lets the winner start.


def test_without_a_cut_each_round_still_has_its_starter_and_scores():
    rounds = study(load_agent("greedy"), Rules(cut=False, win_by=2), matches=1, seed=0).rounds
    assert rounds["first"].tolist() == [index % 2 for index in range(len(rounds))]
    totals = rounds["result"]["points"].cumsum(axis=0)
    assert rounds["scores"].tolist() == [[0, 0], *totals[:-1].tolist()]
    assert len(rounds) > 2


def test_the_page_has_no_cut_where_the_rules_have_none_and_a_name_stays_text(insights):
    values = {"insights": insights, "seed": 0, "seat": -0.37, "spread": 0.03, "fewest": 1}
    name, rules = "<b>*x*\n[a](b)", Rules(cut=False)
    page = render("insights.md", agent=name, rules=rules, options=["cut=false"], **values)
    assert page.startswith(r"# What \<b\>\*x\* \[a\](b) has learnt")
    assert "to 11, cut=false.\n" in page
    assert "worth -0.37 ± 0.03 points" in page
    assert "cut.png" not in page


@pytest.mark.slow
def test_the_command_writes_a_page_and_overwrites_nothing(tmp_path):
    assert (
        shkobba("insights", "greedy", "--matches", "2e2", "--target", 3, "--out", tmp_path).status
        == 0
    )
    page = (tmp_path / "README.md").read_text("utf-8")
    assert "From 200 matches" in page
    for name in ("cut.png", "seat.png", "odds.png"):
        assert f"]({name})" in page
        assert Image.open(tmp_path / name).width > 500
    assert shkobba("insights", "greedy", "--out", tmp_path).status == 2
