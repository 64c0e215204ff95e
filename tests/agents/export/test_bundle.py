"""`shkobba export`, its folder, and an export as an agent."""

import json
import os
import pickle
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from command_line import shkobba
from javascript.comparing import assert_plays_as
from javascript.running import ROOT, contents_of

from shkobba_agents import export_agent, load_agent
from shkobba_agents.export.folder import MARK, check_destination, write_folder
from shkobba_agents.export.graph import conversion
from shkobba_agents.export.graph.facts import facts_of
from shkobba_agents.export.graph.runtime import Runtime
from shkobba_agents.export.javascript.package import download_size
from shkobba_agents.export.sources import exportable
from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_agents.models.weights import WEIGHTS_FILE, weights_to_bytes
from shkobba_env import Move
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS

FILES = ["README.md", "bot.d.mts", "bot.mjs", "policy.onnx"]
PACKAGE = ["index.d.mts", "index.mjs", "lib", "package.json", "vectors.json"]
NEW = [name.replace("lib", "lib/game/new.mjs") for name in FILES + PACKAGE]


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def policies_of(source):
    return exportable(source).policies


def run_folder(folder, **spec):
    folder.mkdir()
    (folder / WEIGHTS_FILE).write_bytes(weights_to_bytes(Network(NetworkSpec(hidden=(8,), **spec))))
    return folder


@pytest.mark.slow
def test_an_export_is_a_package_and_a_small_download(exported):
    assert names_in(exported) == sorted(FILES + PACKAGE)
    assert download_size(exported) < 600_000
    assert names_in(exported.parent) == ["bot"]
    assert sum((exported / name).stat().st_size for name in ("policy.onnx", "bot.mjs")) < 2e6


@pytest.mark.slow
def test_the_graph_is_standard_and_describes_itself(exported):
    model = onnx.load(exported / "policy.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert [(opset.domain, opset.version) for opset in model.opset_import] == [("", 18)]
    operators = {node.op_type for node in model.graph.node}
    assert not [name for name in operators if name.startswith(("Random", "Multinomial", "Bern"))]
    assert not operators & {"If", "Loop", "Scan"}
    metadata = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert metadata["versions"]["export"] == 2
    assert metadata["easy"] == {"forgets": 0.4, "slack": 0.37}  # The first release offered it.
    assert model.ir_version == 8
    assert list(metadata["rules"]) == [option.name for option in OPTIONS]
    assert metadata["rules"]["players"] == [2, 4]
    assert str(ROOT).encode() not in model.SerializeToString()


@pytest.mark.slow
def test_the_graph_takes_any_batch_and_any_length_of_history(exported, views):
    runtime = Runtime(onnx.load(exported / "policy.onnx"))
    together = runtime.run(views[:64])
    alone = [runtime.run(views[row : row + 1]).chance[0] for row in range(64)]
    np.testing.assert_allclose(alone, together.chance, atol=1e-5)

    facts = facts_of(views[:64])
    padded_behind = facts._replace(
        moves_card=np.pad(facts.moves_card, [(0, 0), (0, 9)], constant_values=-1),
        moves_taken=np.pad(facts.moves_taken, [(0, 0), (0, 9), (0, 0)]),
    )
    np.testing.assert_allclose(runtime.run_facts(padded_behind).chance, together.chance, atol=1e-5)


@pytest.mark.slow
def test_the_graph_takes_the_first_releases_five_rules(exported, views):
    runtime, facts = Runtime(onnx.load(exported / "policy.onnx")), facts_of(views[:200])
    plain = facts.rules[:, 5] == 1  # The rule win_by.
    all_rules = runtime.run_facts(facts)
    five = runtime.run_facts(facts._replace(rules=facts.rules[:, :5].copy()))
    np.testing.assert_array_equal(five.chance[plain], all_rules.chance[plain])
    np.testing.assert_array_equal(five.payoffs[plain], all_rules.payoffs[plain])
    assert (five.chance != all_rules.chance)[~plain].mean() > 0.5


@pytest.mark.slow
def test_an_export_is_an_agent_that_plays_as_hard(exported, hard, views):
    agent = pickle.loads(pickle.dumps(load_agent(exported)))
    candidates, probabilities, _ = agent.assess(views)
    moves = [str(Move.from_code(code)) for code in candidates.moves[candidates.best(probabilities)]]
    assert_plays_as(hard, views, moves)


@pytest.mark.slow
def test_without_the_solver_an_export_is_the_network_alone(exported, views):
    graph = load_agent(f"{exported / 'policy.onnx'}:solver=false").assess(views[:300])
    network = load_agent("hard:solver=false").assess(views[:300])
    np.testing.assert_allclose(graph.probabilities, network.probabilities, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["easy", "medium"])
def test_an_export_plays_the_lower_levels(exported, views, level):
    pairs = views[views["state"]["rules"]["players"] == 2][:300]
    played = load_agent(f"{exported}:level={level}", seed=0).act(pairs)
    assert (played == load_agent(level, seed=0).act(pairs)).mean() > 0.99


@pytest.mark.slow
def test_a_model_that_is_not_a_whole_export_is_refused(exported, tmp_path):
    def refusal(content):
        (tmp_path / "policy.onnx").write_bytes(content)
        with pytest.raises(ShkobbaError) as error:
            load_agent(tmp_path)
        return str(error.value)

    model = onnx.load(exported / "policy.onnx")
    assert "cut short" in refusal(model.SerializeToString()[:5000])
    onnx.helper.set_model_props(model, {"versions": '{"export": 3}'})
    assert "Upgrade Shkobba" in refusal(model.SerializeToString())
    for entries in ({"versions": '{"export": 2}'}, {}):
        onnx.helper.set_model_props(model, entries)
        assert "not one of Shkobba's exports" in refusal(model.SerializeToString())


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("expert", "its search needs the compiled engine"),
        ("Easy", 'ask the bot for level "easy"'),
        ("pimc", "it has no network"),
        ("cmd:node bot.js", "it has no network"),
        ("py:missing.py:Bot", "it has no network"),
        ("", "neither an agent's name nor an existing path"),
        ("hard:search=mcts", "its search needs the compiled engine"),
        ("hard:solver=false", 'Leave "solver" out'),
        ("hard:history=false", 'leave "history" out'),
        ("hard:solvr=true", 'has no setting "solvr"'),
        (ROOT / "tests/data/releases/1/export", "an export already"),
        ("hrad", 'Did you mean "hard"?'),
    ],
)
def test_what_cannot_be_exported_is_refused(spec, reason, tmp_path):
    run = shkobba("export", spec, "--out", tmp_path / "bot")
    assert (run.status, names_in(tmp_path)) == (2, [])
    assert reason in run.err


def test_a_run_has_one_network_and_its_own_code_must_be_trusted(tmp_path):
    policies = policies_of(run_folder(tmp_path / "run"))
    assert policies[2].model is policies[4].model
    own = run_folder(tmp_path / "own", body="shkobba_agents.models.layers:perceptron")
    with pytest.raises(ShkobbaError, match="trust=true"):
        policies_of(own)
    assert policies_of(f"{own}:solver=true,trust=true")[2].model.spec.body


def test_an_export_has_its_agents_solver(tmp_path):
    run = run_folder(tmp_path / "run")
    specs = ("hard:release=1", run, f"{run}:solver=true,solver_worlds=5,guesses=true")
    solvers = [tuple(exportable(spec).solving.model_dump().values()) for spec in specs]
    assert solvers == [(32, False), (32, False), (5, True)]


def test_a_loaded_agent_is_exported_as_its_spec_is():
    policies = policies_of(load_agent("hard"))
    assert [policies[players].model.spec.players for players in (2, 4)] == [2, 4]
    with pytest.raises(ShkobbaError, match="this agent cannot be exported: it has no network"):
        export_agent(load_agent("counter:solver=true"), "bot")
    with pytest.raises(ShkobbaError, match="give it to policy_agent"):
        export_agent(lambda observation: observation, "bot")


@pytest.mark.slow
@pytest.mark.usefixtures("short_check")
def test_folders_named_like_levels_are_folders_and_the_printed_command_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_folder(tmp_path / "easy")
    run = shkobba("export", "./easy:solver=true", "--out", "./hard")
    assert "to ./hard:" in run.out
    command = shlex.split(run.out.rpartition("To measure it: ")[2])
    assert command == ["shkobba", "eval", "./hard", "counter"]
    assert policies_of("./easy")[2].model.spec.hidden == (8,)
    assert Runtime(onnx.load("hard/policy.onnx")).metadata.two_players.hidden == (8,)


@pytest.mark.slow
def test_an_export_that_fails_its_check_writes_nothing(exported, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "to_onnx", lambda *_: onnx.load(exported / "policy.onnx"))
    run = shkobba("export", run_folder(tmp_path / "run"), "--out", tmp_path / "bot")
    assert (run.status, names_in(tmp_path)) == (2, ["run"])
    assert "other probabilities than Python" in run.err


@pytest.mark.slow
def test_an_earlier_export_is_replaced_and_other_files_stay(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "bot")
    (folder / "app.js").write_text("mine")
    write_folder(folder, dict.fromkeys(NEW, b"new"))
    assert contents_of(folder) == dict.fromkeys(NEW, b"new") | {"app.js": b"mine"}


@pytest.mark.parametrize("name", ["package.json", "vectors.json"])
def test_an_apps_own_package_json_stays_and_the_rest_is_written(name, tmp_path):
    (tmp_path / name).write_text("mine")
    write_folder(tmp_path, dict.fromkeys(NEW, b"new"))
    assert contents_of(tmp_path) == dict.fromkeys(NEW, b"new") | {name: b"mine"}


@pytest.mark.parametrize("path", ["index.mjs", "index.d.mts", "lib", "lib/mine.js"])
def test_a_folder_that_took_the_first_releases_four_files_still_takes_them(path, tmp_path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("mine")
    write_folder(tmp_path, dict.fromkeys(NEW, b"new"))
    assert contents_of(tmp_path) == dict.fromkeys(FILES, b"new") | {path: b"mine"}


@pytest.mark.parametrize("name", [*FILES, WEIGHTS_FILE])
def test_nobody_elses_file_is_overwritten(name, tmp_path):
    (tmp_path / name).write_text("mine")
    run = shkobba("export", "hard", "--out", tmp_path)
    assert (run.status, (tmp_path / name).read_text()) == (2, "mine")
    assert names_in(tmp_path) == [name]


def test_a_file_is_no_place_for_a_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(ShkobbaError, match="notes is a file"):
        check_destination(tmp_path / "notes" / "bot")


def failing_at(call, function, error):
    """The function, but for that call of it, counting from 1."""
    calls = []

    def stand_in(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise error
        return function(*arguments)

    return stand_in


FULL_DISK = OSError(28, "No space left on device")


def test_a_full_disk_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing_at(2, os.fsync, FULL_DISK))
    with pytest.raises(ShkobbaError, match="No space left"):
        write_folder(tmp_path / "new" / "bot", dict.fromkeys(FILES, b""))
    assert names_in(tmp_path) == []


@pytest.mark.parametrize("call", range(1, len(NEW) + 1))
@pytest.mark.parametrize(
    ("owner", "step", "error"),
    [(os, "fsync", FULL_DISK), (Path, "replace", FULL_DISK), (Path, "replace", KeyboardInterrupt)],
)
def test_a_replacement_that_is_cut_short_leaves_the_earlier_export(
    owner, step, error, call, tmp_path, monkeypatch
):
    folder = shutil.copytree(ROOT / "tests/data/releases/1/export", tmp_path / "bot")
    (folder / "README.md").unlink()
    (folder / "lib").mkdir()
    (folder / "lib/old.mjs").write_text(MARK)
    before = contents_of(folder)
    monkeypatch.setattr(owner, step, failing_at(call, getattr(owner, step), error))
    with pytest.raises((ShkobbaError, KeyboardInterrupt)):
        write_folder(folder, dict.fromkeys(NEW, b"new"))
    assert contents_of(folder) == before
