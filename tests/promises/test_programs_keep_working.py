"""A program written against a release keeps working: its names, its flags and its seeds."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from promises.recording import AGENTS, games_digest, moves_of
from promises.surface import command_flags, public_names
from tiny_runs import final_state, tiny

from shkobba_agents import load_agent
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_train import train, trainer
from shkobba_train.method import Method

BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(released, now):
    """The parameters by which a call that the release took would now fail or mean another thing."""
    places = {name: place for place, (name, *_) in enumerate(now)}
    broken = [name for name, kind, default in now if default is None and "VAR" not in kind]
    for place, (name, kind, default) in enumerate(released):
        broken = [each for each in broken if each != name]
        if name not in places:
            broken.append(name)
            continue
        _, kind_now, default_now = now[places[name]]
        moved = kind in BY_POSITION and (places[name] != place or kind_now not in BY_POSITION)
        if moved or default not in (None, default_now):
            broken.append(name)
    return broken


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        (["a", "b=1", "c=2"], []),
        (["a=0", "b=1"], []),
        (["a"], ["b"]),
        (["a", "b=2"], ["b"]),
        (["a", "c=2", "b=1"], ["b"]),
        (["a", "b=1", "c"], ["c"]),
    ],
)
def test_a_broken_signature_would_be_noticed(now, broken):
    def signature(texts):
        return [[text[0], "POSITIONAL_OR_KEYWORD", text[2:] or None] for text in texts]

    assert breaks(signature(["a", "b=1"]), signature(now)) == broken


def test_every_name_is_still_there_and_takes_what_it_took(recorded):
    released, now = recorded("names"), public_names()
    assert released.keys() - now.keys() == set()
    broken = {name: breaks(taken, now[name]) for name, taken in released.items() if taken}
    assert {name: parameters for name, parameters in broken.items() if parameters} == {}


def test_every_command_takes_the_flags_that_it_took(recorded):
    now = command_flags()
    for command, flags in recorded("flags").items():
        assert {flag: now[command].get(flag) for flag in flags} == flags
        assert not any(now[command][flag]["required"] for flag in now[command].keys() - flags)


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


class Reinforce(Method):
    """A method as the first release let one be written."""

    def player(self):
        return load_agent("hard")

    def learn(self, rounds, progress, random):
        learner, experience = self.learner, rounds.experience
        features = learner.network.features(experience.seen, experience.candidates)
        logits, _ = learner.network(learner.tensor(features))
        log_policy = learner.log_policy(logits, experience.candidates)[experience.chosen]
        rewards = rounds.rewards[experience.games, experience.states["turn"] & 1]
        loss = -torch.mean(log_policy * learner.tensor(rewards)) / self.team.size
        return self.step(loss, {"mine": loss}, experience, np.arange(len(rewards)))


def test_a_subclass_of_method_still_trains(tmp_path, monkeypatch):
    monkeypatch.setitem(trainer.METHODS, "ppo", f"{__name__}:Reinforce")
    tags = set()
    for steps in (1, 1000):
        train(tiny({"steps": steps}), tmp_path / str(steps), observer=lambda _, f: tags.update(f))
    assert "losses/mine" in tags
    first, later = (final_state(tmp_path / name)["network.body.0.weight"] for name in ("1", "1000"))
    assert first != later


def test_the_package_runs_as_a_command():
    command = [sys.executable, "-m", "shkobba_app", "eval", "--help"]
    assert "--rounds" in subprocess.check_output(command, text=True)
