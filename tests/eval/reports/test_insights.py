import numpy as np
import pytest
from command_line import shkobba
from PIL import Image

from shkobba_agents import load_agent
from shkobba_env import Rules
from shkobba_eval.reports.insights import study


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


@pytest.mark.slow
def test_the_command_writes_a_page_and_overwrites_nothing(tmp_path):
    assert shkobba("insights", "greedy", "--matches", 200, "--out", tmp_path).status == 0
    page = (tmp_path / "README.md").read_text("utf-8")
    assert "From 200 matches" in page
    for name in ("cut.png", "seat.png", "odds.png"):
        assert f"]({name})" in page
        assert Image.open(tmp_path / name).width > 500
    assert shkobba("insights", "greedy", "--out", tmp_path).status == 2
