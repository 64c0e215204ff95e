"""The first release's export goes on playing, in Python and in Node, and is never wrong quietly."""

import shutil

import numpy as np
import pytest
from javascript.comparing import assert_plays_as
from javascript.running import ROOT, contents_of, moves_in, plain

from shkobba_agents import load_agent
from shkobba_agents.export.folder import write_folder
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
    known = under(views, win_by=1, cut=True, queen_is_eight=False)
    assert_plays_as(network, known, moves_in(answers(EXPORT, plain(known), by_path=True)))
    (answer,) = answers(EXPORT, plain(under(views, win_by=2)[:1]), by_path=True)
    assert 'unknown rule "win_by"' in answer["error"]


@pytest.mark.parametrize("kept", ["bot.mjs", "policy.onnx"])
def test_either_of_its_files_works_with_the_other_from_a_new_export(
    kept, answers, exported, hard, network, views, tmp_path
):
    folder = shutil.copytree(exported, tmp_path / "bot")
    shutil.copy(EXPORT / kept, folder)
    known = under(views, win_by=1, cut=True, queen_is_eight=False)[:30]
    moves = moves_in(answers(folder, plain(known), by_path=True))
    assert_plays_as(hard if kept == "bot.mjs" else network, known, moves)
    assert "error" in answers(folder, plain(under(views, win_by=2)[:1]), by_path=True)[0]


def test_a_new_export_replaces_it(exported, tmp_path):
    folder = shutil.copytree(EXPORT, tmp_path / "bot")
    new = contents_of(exported)
    write_folder(folder, new)
    assert contents_of(folder) == new
