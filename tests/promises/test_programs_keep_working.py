"""A program written against a release keeps working: its names, its flags and its seeds."""

import subprocess
import sys
from dataclasses import replace

import pytest
from promises.recording import AGENTS, games_digest, moves_of

from shkobba_agents.specs import AgentSpec, Kind


def test_the_same_seeds_give_the_same_games(recorded):
    assert games_digest() == recorded("played")["games"]


@pytest.mark.parametrize("spec", AGENTS)
def test_the_same_weights_choose_the_same_moves(spec, release_number, recorded, released_views):
    parsed = AgentSpec.parse(spec)
    if parsed.kind is Kind.LEVEL:  # A level's plain name moves on to the latest networks.
        parsed = replace(parsed, settings={**parsed.settings, "release": release_number})
    then = recorded("played")["moves"][spec].split()
    now = moves_of(str(parsed), released_views).split()
    assert len(then) == len(now) > 300
    assert sum(a != b for a, b in zip(then, now, strict=True)) <= 2  # A CPU may round a tie.


def test_the_package_runs_as_a_command():
    command = [sys.executable, "-m", "shkobba_app", "eval", "--help"]
    assert "--rounds" in subprocess.check_output(command, text=True)
