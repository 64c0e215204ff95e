"""createBot, the entry that needs no runtime, against Python."""

import json
from functools import partial

import numpy as np
import pytest
from javascript.comparing import agreement, guessed_gain, is_guessed, loss_against
from javascript.fixtures import repackage
from javascript.running import ROOT, SCRIPTS, linked, moves_in, node, plain
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.features import FEATURE_SETS, feature_set
from shkobba_agents.features.reading import READING, is_readable, observations_to_move
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_env.rules import OPTIONS

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

ENTRIES = ("createBot", "loadBot")
OPENING = view_with("2c 7d 10h", "3s 4h 8c 9d")


@pytest.fixture
def ask(answers, exported):
    return partial(answers, exported, entry="createBot")


def values_in(given):
    return np.array([move["value"] for answer in given for move in answer["moves"]])


@pytest.mark.parametrize("entry", ENTRIES)
def test_both_entries_pass_the_test_vectors(entry, answers, exported):
    file = json.loads((exported / "vectors.json").read_text("utf-8"))
    vectors, near = file["vectors"], partial(pytest.approx, abs=file["tolerance"])
    given = answers(exported, [vector["view"] for vector in vectors], None, entry=entry)
    for vector, answer in zip(vectors, given, strict=True):
        assert (answer["move"], answer["chance"]) == (vector["move"], near(vector["chance"]))
        for wanted, move in zip(vector["moves"], answer["moves"], strict=True):
            assert {key: move[key] for key in wanted} == near(wanted)

    rules = [vector["view"]["rules"] for vector in vectors]
    assert all(len({each.get(option.name) for each in rules}) > 1 for option in OPTIONS)
    assert {0, 40} < {vector["view"]["deck_size"] for vector in vectors}


def test_hard_plays_pythons_moves(ask, hard, views):
    moves = moves_in(ask(plain(views)))
    counts = agreement(hard, views, moves)
    assert counts.same >= 0.995 * sum(counts)
    assert abs(loss_against(hard, views, moves)) < 2e-4
    gain, error = guessed_gain(hard, views, moves)
    assert gain >= -4 * error - 1e-3


def new_network(folder, **spec):
    (folder / "weights.safetensors").write_bytes(weights_to_bytes(Network(NetworkSpec(**spec))))
    return f"{folder / 'weights.safetensors'}:level=hard"


@pytest.mark.parametrize("version", FEATURE_SETS)
def test_the_features_and_the_readers_input_are_pythons(version, views, tmp_path):
    parts = ("game/view", "features/turn", "features/blocks", "network/reading")
    modules = [linked(f"{part}.mjs", tmp_path) for part in parts]
    some = views[:800]
    readings = np.random.default_rng(0).lognormal(size=(len(some), *READING)).astype(np.float32)
    asked = zip(plain(some), readings.reshape(len(some), -1).tolist(), strict=True)
    stdin = [{"view": view, "reading": reading} for view, reading in asked]
    turns = node(SCRIPTS / "features.mjs", ",".join(FEATURE_SETS[version]), *modules, stdin=stdin)

    states, features = states_of(some), feature_set(version)
    wanted = features.compute(states, readings, list_candidates(states))
    np.testing.assert_allclose(
        [row for turn in turns for row in turn["features"]], wanted, atol=1e-4
    )

    read = np.flatnonzero([turn["observation"] is not None for turn in turns])
    assert len(read) > 150
    assert is_readable(states)[read].all()
    shown = [turns[row]["observation"] for row in read]
    np.testing.assert_allclose(shown, observations_to_move(states, read), atol=1e-6)


def test_the_solver_of_four_weighs_its_worlds_as_pythons_does(ask, hard, views):
    some = take(views, np.flatnonzero(is_guessed(views))[:120])
    deep = load_agent("hard:solver_worlds=512", seed=0).assess(some).values
    errors = np.abs(values_in(ask(plain(some), None)) - deep)
    assert errors.mean() < 1.3 * np.abs(hard.assess(some).values - deep).mean()
    unweighed = load_agent("hard:guesses=false", seed=0).assess(some).values
    assert errors.mean() < 0.6 * np.abs(unweighed - deep).mean()


@pytest.mark.parametrize("source", ["the first release", "a released run", "a four-player run"])
def test_other_networks_are_packaged_too(source, answers, exported, views, tmp_path):
    four = {"hidden": (20, 3), "reader": (5,), "players": 4, "goal": "match"}
    spec = {
        "the first release": "hard:release=1",
        "a released run": f"{ROOT / 'tests/data/releases/1/runs/ppo'}:level=hard",
        "a four-player run": new_network(tmp_path, **four),
    }[source]
    repackage(exported, tmp_path / "bot", spec)
    trained = views["state"]["rules"]["players"] == (4 if "four" in source else 2)
    some = take(views, np.flatnonzero(~is_guessed(views) & trained)[:200])
    given = answers(tmp_path / "bot", plain(some), None, entry="createBot")
    gaps = values_in(given) - load_agent(spec).assess(some).values
    assert np.abs(gaps).max() < 0.02


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_bad_view_level_or_strength_names_the_cause(entry, answers, exported):
    cases = [
        ({"level": "Hard"}, "The level must be one of easy, medium, hard", 'not "Hard"'),
        ({"level": None}, "The level must be one of", "not null"),
        ({"level": 40}, "The level must be one of", "not 40"),
        ({"strength": 101}, "from 0 to 100", "not 101"),
        ({"strength": -0.5}, "from 0 to 100", "not -0.5"),
        ({"strength": "40"}, "from 0 to 100", 'not "40"'),
        ({"strength": 40, "level": "easy"}, "a level or a strength", "not both"),
    ]
    given = answers(exported, [OPENING] * len(cases), [case[0] for case in cases], entry=entry)
    for answer, (_, *reasons) in zip(given, cases, strict=True):
        assert answer["error"].startswith("RangeError: ")
        assert all(reason in answer["error"] for reason in reasons)
    (answer,) = answers(exported, [OPENING | {"table": ["2c"]}], entry=entry)
    assert answer["error"] == "ViewError: 2c is there twice: in the hand and on the table."


BAD_OPTIONS = [
    ({"levle": "easy"}, 'Unknown option "levle". There are: level, strength,'),
    ({"level": "expert", "strength": 100}, "a level or a strength, not both"),
    ({"worlds": 0}, '"worlds" must be a whole number from 1 to 1000000, not 0'),
    ({"worlds": 2.5}, "not 2.5"),
    ({"milliseconds": "100"}, '"milliseconds" must be a number above 0'),
    ({"random": 7}, '"random" must be a function'),
    ("easy", 'must be an object like { level: "easy" }, not "easy"'),
    (None, "must be an object"),
]


def test_bad_options_are_refused_when_the_bot_is_made(exported):
    script = (
        f"const {{ createBot }} = await import({json.dumps((exported / 'index.mjs').as_uri())});"
        "const refusal = (bad) => { try { createBot(bad); } catch (e) { return e.message; } };"
        f"console.log(JSON.stringify({json.dumps([bad for bad, _ in BAD_OPTIONS])}.map(refusal)));"
    )
    refusals = node("--input-type=module", "--eval", script)
    for refusal, (_, reason) in zip(refusals, BAD_OPTIONS, strict=True):
        assert reason in refusal
