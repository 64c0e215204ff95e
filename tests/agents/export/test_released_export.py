"""The first release's export goes on playing, in Python and in Node, and is never wrong quietly."""

import shutil

import numpy as np
import pytest
from javascript.comparing import assert_plays_as
from javascript.fixtures import repackage
from javascript.running import ROOT, contents_of, moves_in, plain

from shkobba_agents import load_agent
from shkobba_agents.bot import Bot
from shkobba_agents.loading.exports.migrations import current_entries
from shkobba_agents.loading.levels import RELEASES, STRENGTHS
from shkobba_agents.search.solver import in_last_deal
from shkobba_env.errors import ShkobbaError

pytestmark = pytest.mark.slow

RELEASE = ROOT / "tests/data/releases/1"
EXPORT = RELEASE / "export"


@pytest.fixture(scope="module")
def network():
    return load_agent(f"{RELEASE / 'runs/ppo'}:solver=true", seed=0)


def under(views, **options):
    rules = views["state"]["rules"]
    return views[np.all([rules[name] == value for name, value in options.items()], axis=0)][:100]


def test_python_plays_it_without_a_cut_and_with_the_queen_as_eight(network, views):
    some = under(views[~in_last_deal(views)], win_by=1)
    assert len(np.unique(some["state"]["rules"][["cut", "queen_is_eight"]])) == 4
    got = load_agent(EXPORT).assess(some).probabilities
    np.testing.assert_allclose(got, network.assess(some).probabilities, atol=1e-3)


def test_python_refuses_to_play_it_for_a_win_by_two(views):
    with pytest.raises(ShkobbaError, match=r'before Shkobba had the rule "win_by".*shkobba export'):
        load_agent(EXPORT).act(under(views, win_by=2))


def test_node_plays_it_and_refuses_the_newer_rules(answers, network, views):
    """It is sent the five rules that an app of its time sends."""
    known = under(views, win_by=1, cut=True, queen_is_eight=False)
    sent = [view | {"rules": dict(list(view["rules"].items())[:5])} for view in plain(known)]
    assert_plays_as(network, known, moves_in(answers(EXPORT, sent, by_path=True)))
    (answer,) = answers(EXPORT, plain(under(views, win_by=2)[:1]), by_path=True)
    assert 'unknown rule "win_by"' in answer["error"]


def test_its_lower_levels_are_points_on_the_dial():
    assert [load_agent(f"{EXPORT}:level={each}").bot.strength for each in STRENGTHS] == [
        40,
        70,
        100,
    ]


def test_the_metadata_of_the_second_releases_hard_becomes_its_bot():
    stored = {"hard": {"worlds": 64, "guesses": True}, "sensible": True, "strengths": STRENGTHS}
    assert Bot(**current_entries(stored, 2)["levels"]["hard"]) == RELEASES[2]["hard"]


@pytest.mark.parametrize("release", ["1", "2"])
def test_a_new_export_replaces_all_of_an_old_one(release, exported, tmp_path):
    folder = shutil.copytree(RELEASE.with_name(release) / "export", tmp_path / "bot")
    before = contents_of(folder)
    repackage(exported, folder)
    assert contents_of(folder / "replaced") == before  # Nothing says whether they were edited.
    shutil.rmtree(folder / "replaced")
    assert contents_of(folder) == contents_of(exported)


def test_edits_to_an_old_exports_guide_stay(exported, tmp_path):
    folder = shutil.copytree(RELEASE.with_name("2") / "export", tmp_path / "bot")
    (folder / "README.md").write_bytes(edited := (folder / "README.md").read_bytes() + b"\n")
    assert repackage(exported, folder) == ["Your own README.md was kept, in place of the new one."]
    assert (folder / "README.md").read_bytes() == edited
