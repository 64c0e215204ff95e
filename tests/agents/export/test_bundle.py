"""`shkobba export`, its folder, and an export as an agent."""

import json
import os
import pickle
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from command_line import shkobba
from javascript.comparing import assert_plays_as
from javascript.fixtures import repackage
from javascript.running import ROOT, contents_of

from shkobba_agents import export_agent, load_agent, policy_agent
from shkobba_agents.bot import Bot
from shkobba_agents.export.bundle import Destination
from shkobba_agents.export.contents import contents_of as shipped
from shkobba_agents.export.graph import conversion
from shkobba_agents.export.javascript.package import download_size
from shkobba_agents.loading.exports.agent import Runtime
from shkobba_agents.loading.exports.facts import facts_of
from shkobba_agents.loading.exports.metadata import Metadata
from shkobba_agents.loading.levels import HARD, LEVELS
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_env import NUM_ACTIONS, Move
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS
from shkobba_env.system.folders import MANIFEST

FILES = ["README.md", "bot.d.mts", "bot.mjs", "policy.onnx"]
PACKAGE = [
    MANIFEST,
    "index.d.mts",
    "index.mjs",
    "lib",
    "networks",
    "package.json",
    "shkobba.d.ts",
    "shkobba.js",
    "vectors.json",
]


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def runtime_of(export):
    model = onnx.load(export / "policy.onnx")
    return Runtime(model, Metadata.of(model, "the graph"))


def run_folder(folder, **spec):
    folder.mkdir()
    (folder / WEIGHTS_FILE).write_bytes(
        weights_to_bytes(Network(NetworkSpec(hidden=(8,), features=0, **spec)))
    )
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
    assert metadata["versions"]["export"] == 4
    assert {name: Bot(**each) for name, each in metadata["levels"].items()} == LEVELS
    assert model.ir_version == 8
    assert list(metadata["rules"]) == [option.name for option in OPTIONS]
    assert metadata["rules"]["players"] == [2, 4]
    assert str(ROOT).encode() not in model.SerializeToString()


@pytest.mark.slow
def test_the_graph_takes_any_batch_and_any_length_of_history(exported, views):
    runtime = runtime_of(exported)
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
    runtime, facts = runtime_of(exported), facts_of(views[:200])
    plain = facts.rules[:, 5] == 1  # The rule win_by.
    all_rules = runtime.run_facts(facts)
    five = runtime.run_facts(facts._replace(rules=facts.rules[:, :5].copy()))
    np.testing.assert_array_equal(five.chance[plain], all_rules.chance[plain])
    np.testing.assert_array_equal(five.payoffs[plain], all_rules.payoffs[plain])
    assert (five.chance != all_rules.chance)[~plain].mean() > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("part", ["", "policy.onnx"])
def test_an_export_is_an_agent_that_plays_as_hard(part, exported, hard, on_graph, views):
    agent = pickle.loads(pickle.dumps(load_agent(exported / part)))
    candidates, probabilities, _ = agent.assess(views := views[:800])
    moves = [str(Move.from_code(code)) for code in candidates.moves[candidates.best(probabilities)]]
    assert_plays_as(on_graph if part else hard, views, moves)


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
def test_the_folder_plays_expert_as_createbot_does_and_the_graph_cannot(exported):
    assert load_agent(f"{exported}:level=expert").bot == LEVELS["expert"]
    with pytest.raises(ShkobbaError, match="level=expert is wrong"):
        load_agent(f"{exported / 'policy.onnx'}:level=expert")


@pytest.mark.slow
def test_a_model_that_is_not_a_whole_export_is_refused(exported, tmp_path):
    def refusal(content):
        (tmp_path / "policy.onnx").write_bytes(content)
        with pytest.raises(ShkobbaError) as error:
            load_agent(tmp_path)
        return str(error.value)

    model = onnx.load(exported / "policy.onnx")
    assert "cut short" in refusal(model.SerializeToString()[:5000])
    onnx.helper.set_model_props(model, {"versions": '{"export": 5}'})
    assert "Upgrade Shkobba" in refusal(model.SerializeToString())
    for entries in ({"versions": '{"export": 2}'}, {}):
        onnx.helper.set_model_props(model, entries)
        assert "not one of Shkobba's exports" in refusal(model.SerializeToString())


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("pimc", "it has no network"),
        ("cmd:node bot.js", "it has no network"),
        ("py:missing.py:Bot", "it has no network"),
        ("", "neither an agent's name nor an existing path"),
        ("hard:search=mcts", "the JavaScript has no search=mcts"),
        ("hard:solver=equilibrium", "the JavaScript has no solver=equilibrium"),
        ("hard+easy", "it has no network"),
        ("hard:solvr=true", 'has no setting "solvr"'),
        (ROOT / "tests/data/releases/1/export", "an export already"),
        ("hrad", 'Did you mean "hard"?'),
    ],
)
def test_what_cannot_be_exported_is_refused(spec, reason, tmp_path):
    run = shkobba("export", spec, "--out", tmp_path / "bot")
    assert (run.status, names_in(tmp_path)) == (2, [])
    assert reason in run.err


def test_a_run_is_shipped_at_every_level_with_the_shipped_network_for_the_other_count(tmp_path):
    contents = shipped([run_folder(tmp_path / "run")])
    assert contents.levels == LEVELS
    assert [each.spec.hidden == (8,) for each in contents.networks.values()] == [True, False]
    assert contents.remarks[1:] == [
        "No given run was trained for 4 players, so they get the shipped network."
    ]


def test_two_runs_make_one_bot_in_either_order_unless_they_are_for_the_same_count(tmp_path):
    two, four = run_folder(tmp_path / "two"), run_folder(tmp_path / "four", players=4)
    contents = shipped([f"{four}:level=hard", f"{two}:level=hard"])
    assert [(each.spec.players, each.spec.hidden) for each in contents.networks.values()] == [
        (2, (8,)),
        (4, (8,)),
    ]
    assert contents.remarks == []
    with pytest.raises(ShkobbaError, match="two of these agents are for 2 players"):
        shipped([two, "hard"])
    with pytest.raises(ShkobbaError, match="the same settings"):
        shipped([two, f"{four}:sensible=false"])


def test_a_network_that_plays_by_its_values_is_refused(tmp_path):
    with pytest.raises(ShkobbaError, match="it was taught only values"):
        shipped([run_folder(tmp_path / "run", by_values=True)])


def test_a_runs_own_code_must_be_trusted(tmp_path):
    own = run_folder(tmp_path / "own", body="shkobba_agents.models.layers:perceptron")
    with pytest.raises(ShkobbaError, match="trust=true"):
        shipped([own])
    assert shipped([f"{own}:trust=true"]).networks[2].spec.body


def test_an_export_keeps_its_agents_settings(tmp_path):
    assert shipped(["hard:release=1"]).hard == Bot(solver=True)
    levels = shipped([f"{run_folder(tmp_path / 'run')}:solver_worlds=5"]).levels
    assert (levels["easy"].solver_worlds, levels["easy"].strength) == (5, 40)


def test_a_model_without_values_plays_the_rest_and_the_export_says_what_it_lacks():
    contents = shipped([policy_agent(lambda rows: np.zeros((len(rows), NUM_ACTIONS)))])
    assert (contents.hard.solver, contents.hard.sensible) == (HARD.solver, False)
    assert "It lacks the rule for prizes" in " ".join(contents.remarks)


def test_a_loaded_agent_is_exported_as_its_spec_is(tmp_path):
    assert shipped([load_agent("hard")]).levels == LEVELS
    assert shipped([load_agent(run_folder(tmp_path / "run"))]).levels == LEVELS
    with pytest.raises(ShkobbaError, match="this agent cannot be exported: it has no network"):
        export_agent(load_agent("counter:solver=true"), "bot")
    with pytest.raises(ShkobbaError, match="give it to policy_agent"):
        export_agent(lambda observation: observation, "bot")


@pytest.mark.slow
@pytest.mark.usefixtures("short_check")
def test_folders_named_like_levels_are_folders_and_the_printed_command_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_folder(tmp_path / "easy")
    run = shkobba("export", "./easy", "--out", "./hard", "--rule", "cut=false")
    assert "to ./hard:" in run.out
    command = shlex.split(run.out.rpartition("To measure it: ")[2])
    assert command == ["shkobba", "eval", "./hard", "counter"]
    assert load_agent("./hard").house_rules.cut is False
    assert load_agent("./hard").networks[2].spec.hidden == (8,)


@pytest.mark.slow
def test_an_export_that_fails_its_check_writes_nothing(exported, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "to_onnx", lambda *_: onnx.load(exported / "policy.onnx"))
    run = shkobba("export", run_folder(tmp_path / "run"), "--out", tmp_path / "bot")
    assert (run.status, names_in(tmp_path)) == (2, ["run"])
    assert "other probabilities than Python" in run.err


@pytest.mark.slow
def test_an_earlier_export_is_replaced_and_the_users_files_and_edits_stay(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "bot")
    mine = dict.fromkeys(("app.js", "lib/.weights.mjs.swp", "package.json", "README.md"), b"mine")
    for name, content in mine.items():
        (folder / name).write_bytes(content)
    repackage(exported, folder, "hard:release=1")
    after = contents_of(folder)
    assert mine.items() <= after.items()
    assert after["lib/weights.mjs"] != (exported / "lib/weights.mjs").read_bytes()


@pytest.mark.slow
def test_an_edited_module_is_not_overwritten(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "bot")
    with (folder / "index.mjs").open("a") as file:
        file.write("// mine")
    before, run = contents_of(folder), shkobba("export", "hard", "--out", folder)
    assert (run.status, contents_of(folder)) == (2, before)
    assert "index.mjs has been edited" in run.err


@pytest.mark.parametrize(
    "name", ["bot.mjs", "index.mjs", "shkobba.js", "policy.onnx", WEIGHTS_FILE]
)
def test_nobody_elses_file_is_overwritten(name, tmp_path):
    (tmp_path / name).write_text("mine")
    run = shkobba("export", "hard", "--out", tmp_path)
    assert (run.status, (tmp_path / name).read_text()) == (2, "mine")
    assert names_in(tmp_path) == [name]


@pytest.mark.slow
def test_onnxruntime_stores_no_device_id(tmp_path):
    """It is silent where CI is set. The control is the same work with onnxruntime loaded first."""
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"]).returncode:
        pytest.skip("the control must not reach a network, and this system cannot take it away")

    def files_left(home, script):
        home.mkdir()
        environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT / "tests"),
        }
        subprocess.run([*offline, sys.executable, "-c", script], env=environment, check=True)
        return list(contents_of(home))

    work = (
        "from policies_by_hand import onnx_policy;"
        "from shkobba_agents.models.on_observations.onnx_file import OnnxModel;"
        "OnnxModel(onnx_policy(), 'it')"
    )
    assert files_left(tmp_path / "ours", work) == []
    assert files_left(tmp_path / "control", f"import onnxruntime; {work}")


def test_only_one_module_imports_onnxruntime():
    folders = ("agents", "app", "eval", "train", "shkobba_env")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    importing = re.compile(r"^\s*(import|from) onnxruntime", re.MULTILINE)
    assert [file.name for file in files if importing.search(file.read_text("utf-8"))] == [
        "onnx_file.py"
    ]


def test_a_file_is_no_place_for_a_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(ShkobbaError, match="notes is a file"):
        Destination(tmp_path / "notes" / "bot")


@pytest.mark.parametrize("name", ["Our Bot", "", "../bot", "@studio", "bot\n"])
def test_a_name_that_npm_would_refuse_is_refused(name, tmp_path):
    run = shkobba("export", "hard", "--out", tmp_path, "--name", name)
    assert (run.status, "cannot name an npm package" in run.err) == (2, True)
