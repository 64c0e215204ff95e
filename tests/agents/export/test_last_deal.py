"""Four players' last deal in JavaScript is Python's, since neither draws anything at random."""

import numpy as np
import pytest
from javascript.running import plain

from shkobba_agents import load_agent
from shkobba_agents.candidates import take

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_the_deduction_gives_pythons_values(level, answers, exported, views):
    """All the worlds are solved here, and only their weights differ, by the export's rounding."""
    state = views["state"]
    late = (state["deck_size"] == 0) & (state["rules"]["players"] == 4) & (state["in_hands"] <= 9)
    some = take(views, np.flatnonzero(late & (state["in_hands"] > 4))[:80])
    values = load_agent(level).assess(some).values
    untimed = {"level": level} | ({"worlds": 288} if level == "expert" else {})
    given = answers(exported, plain(some), untimed, entry="createBot", assess=True)
    found = np.array([move["value"] for answer in given for move in answer["moves"]])
    assert np.abs(found - values).max() < 0.02
    assert np.abs(load_agent(f"{level}:deduction=0").assess(some).values - values).mean() > 0.02
