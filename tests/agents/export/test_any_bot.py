"""An export plays as the agent that was named, with any setting that the JavaScript has."""

from dataclasses import replace

import numpy as np
import pytest
from javascript.comparing import codes_of
from javascript.fixtures import repackage
from javascript.running import ROOT, moves_in, plain
from positions_by_hand import view_with

from shkobba_agents import fingerprint, load_agent
from shkobba_agents.bot import Bot
from shkobba_agents.candidates import take
from shkobba_agents.export.contents import contents_of
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.search.solver import in_last_deal

RUN = ROOT / "tests/data/releases/1/runs/ppo"


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_is_the_usual_bot_among_the_same_levels(level):
    contents = contents_of([level])
    assert (contents.usual, contents.levels) == (LEVELS[level], LEVELS)
    assert contents.digest == fingerprint(level)


def test_a_run_becomes_hard_unless_it_is_told_to_sample_or_not_to_solve():
    for source in (RUN, load_agent(RUN), f"{RUN}:solver=true"):
        contents = contents_of([source])
        assert (contents.usual, "solver=false" in contents.remarks[0]) == (LEVELS["hard"], True)
    assert contents_of([RUN]).digest == fingerprint(f"{RUN}:level=hard")
    assert contents_of([f"{RUN}:solver=false"]).usual == Bot()
    for source in (f"{RUN}:sample=true", load_agent(f"{RUN}:sample=true,solver=false")):
        assert contents_of([source]).usual == Bot(sample=True)
    without_solver = contents_of([load_agent("hard:solver=false")])
    assert without_solver.levels["easy"] == replace(LEVELS["easy"], solver=False)


@pytest.mark.slow
def test_a_network_that_samples_plays_its_chances_to_the_last_card(
    answers, exported, views, tmp_path
):
    spec = f"{RUN}:temperature=3,solver=false,history=false"
    repackage(exported, tmp_path, spec)
    assert load_agent(tmp_path).bot == load_agent(spec).bot
    late = (views["state"]["rules"]["players"] == 2) & (views["state"]["deck_size"] <= 6)
    some = take(views, np.flatnonzero(late)[:120])
    assert 30 < in_last_deal(some).sum() < 90
    given = answers(tmp_path, plain(some), None, entry="createBot")
    shares = [move["probability"] for answer in given for move in answer["moves"]]
    np.testing.assert_allclose(shares, load_agent(spec).assess(some).probabilities, atol=0.01)

    view = view_with("2c 5h 6s", "8c 9d 10h 10s")
    candidates, wanted, _ = load_agent(spec).assess([view])
    played = codes_of(moves_in(answers(tmp_path, [view] * 1000, {}, entry="createBot")))
    assert wanted.max() < 0.8
    np.testing.assert_allclose((played[:, None] == candidates.moves).mean(0), wanted, atol=0.05)


@pytest.mark.slow
def test_an_export_of_a_weak_level_plays_it_unless_asked_for_another(answers, exported, tmp_path):
    repackage(exported, tmp_path, "hard:strength=0")
    views = [view_with("2c 5h 6s", "8c 9d 10h 10s")] * 30
    for entry in ("createBot", "loadBot"):
        usual, hard = (moves_in(answers(tmp_path, views, it, entry=entry)) for it in ({}, "hard"))
        assert (len(set(usual)), len(set(hard))) == (3, 1)
