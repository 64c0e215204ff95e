"""What the tests of an export compare it with."""

import pytest
from javascript.fixtures import exported, needs_chromium, needs_node, table_url  # noqa: F401
from javascript.running import answering

from shkobba_agents import load_agent
from shkobba_agents.export import bundle
from shkobba_agents.export.samples import sample_views


@pytest.fixture(scope="session")
def hard():
    return load_agent("hard", seed=0)


@pytest.fixture(scope="session")
def on_graph():
    """`hard` as loadBot plays it, which is without the fifth deal's search."""
    return load_agent("hard:endgame=0", seed=0)


@pytest.fixture(scope="session")
def views(on_graph):
    return sample_views(on_graph, 2000, seed=1)


@pytest.fixture(scope="session")
def answers(needs_node):  # noqa: F811
    with answering() as ask:
        yield ask


@pytest.fixture
def short_check(monkeypatch):
    monkeypatch.setattr(bundle, "CHECKED_POSITIONS", 200)
