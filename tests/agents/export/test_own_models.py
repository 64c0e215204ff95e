"""Exports of a researcher's own models. Each has passed the export's check against Python."""

import json
import runpy
import sys
from functools import partial

import numpy as np
import onnx
import pytest
import torch
from command_line import shkobba
from javascript.comparing import assert_plays_as
from javascript.running import ROOT, contents_of, moves_in, plain
from policies_by_hand import linear, onnx_policy, saved

from shkobba_agents import export_agent, load_agent, policy_agent
from shkobba_agents.export.graph.conversion import convert_users_code
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.on_observations.onnx_file import Session
from shkobba_agents.models.weights import build_network, weights_to_bytes
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_agents.search.solver import in_last_deal
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE, observe
from shkobba_env.errors import ShkobbaError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_check")]

EXAMPLE = ROOT / "examples/maskable_ppo.py"


class Recalling(torch.nn.Module):
    """It attends over the history, so every move of the round and its place matter."""

    def __init__(self, width=8):
        super().__init__()
        self.moves, self.places = (
            torch.nn.Embedding(NUM_ACTIONS + 1, width),
            torch.nn.Parameter(torch.randn(36, width)),
        )
        self.query, self.drop = torch.nn.Linear(OBSERVATION_SIZE, width), torch.nn.Dropout()
        self.head = torch.nn.Linear(width, NUM_ACTIONS + 1)

    def forward(self, observation, history):
        moves, query = self.moves(history) + self.places, self.drop(self.query(observation))
        attention = (moves @ query[..., None]).softmax(1)
        outputs = 3 * self.head(query + (attention * moves).sum(1))
        return outputs[:, 1:], outputs[:, 0]


def leaks(folder, *places):
    """The files of an export that name one of these folders, or that of the project or of torch."""
    paths = [str(place).encode() for place in (*places, ROOT, "site-packages")]
    return [name for name, text in contents_of(folder).items() if any(p in text for p in paths)]


def run_folder(folder, **spec):
    network = build_network(NetworkSpec(**{"hidden": (8, 8)} | spec))
    for weights in network.parameters():  # A new network's last layers are nearly zero.
        weights.data += torch.randn(weights.shape, generator=torch.Generator().manual_seed(0)) / 8
    network.outcomes[:5, :5] = 1
    (folder / WEIGHTS_FILE).write_bytes(weights_to_bytes(network))
    return folder


def test_maskable_ppo_is_trained_measured_exported_and_played_in_node(
    answers, views, tmp_path, monkeypatch
):
    import sb3_contrib

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, "1"])
    monkeypatch.setattr(sb3_contrib, "MaskablePPO", partial(sb3_contrib.MaskablePPO, n_steps=128))
    model = runpy.run_path(str(EXAMPLE))["model"]
    assert {episode["l"] for episode in model.ep_info_buffer} <= {18, 19}  # None was forfeited.

    observations, masks = observe(views[:100])
    wanted, _ = model.predict(observations, action_masks=masks > 0, deterministic=True)
    np.testing.assert_array_equal(load_agent("ppo.onnx:goal=match").act(views[:100]), wanted)

    run = shkobba("eval", "ppo.onnx", "greedy", "--rounds", 20, "--workers", 1, "--json")
    assert run.status == 0, run.err
    assert json.loads(run.out)["pairings"]
    assert "needs loadBot" in shkobba("export", "ppo.onnx", "--out", "bot").out
    with pytest.raises(AssertionError, match="so it needs loadBot and an ONNX runtime"):
        answers(tmp_path / "bot", [], entry="createBot")
    moves = moves_in(answers(tmp_path / "bot", plain(views[:150])))
    assert_plays_as(load_agent("ppo.onnx:level=hard,endgame=0", seed=0), views[:150], moves)


def test_the_docs_show_that_example_in_ten_lines():
    code = EXAMPLE.read_text().split('"""\n\n', 1)[1]
    assert code in (ROOT / "docs/models.md").read_text(encoding="utf-8")
    assert len([line for line in code.splitlines() if line]) <= 10


def test_a_module_that_reads_the_history_gets_all_of_it_in_node(answers, views, tmp_path):
    torch.manual_seed(0)
    module = Recalling()
    export_agent(policy_agent(module), tmp_path)
    assert module.training
    given = answers(tmp_path, plain(views[:150]), level=None)
    agent = policy_agent(module, seed=0, level="hard", endgame=0)
    assert_plays_as(agent, views[:150], moves_in(given))

    candidates, _, values = agent.assess(views[:150])
    gaps = [move["value"] for answer in given for move in answer["moves"]] - values
    assert np.abs(gaps[~in_last_deal(views[:150])[candidates.turns]]).max() < 1e-3


def test_a_function_is_exported_and_without_values_has_a_chance_and_the_lower_levels(
    answers, views, tmp_path
):
    layer = torch.nn.Linear(OBSERVATION_SIZE, NUM_ACTIONS)
    agent = policy_agent(lambda observation: layer(observation), tensors=True)
    export_agent(agent, bot := tmp_path / "bot")
    early = plain(views[~in_last_deal(views)][:1])
    assessed, easy, medium = answers(bot, early * 3, [None, "easy", "medium"])
    assert 0 < assessed["chance"] < 1
    assert {move["value"] for move in assessed["moves"]} == {None}  # JSON's form of NaN.
    for level, answer in (("easy", easy), ("medium", medium)):
        assert answer["move"] in early[0]["legal"]
        assert str(load_agent(f"{bot}:level={level}").choose(early[0])) in early[0]["legal"]


@pytest.mark.parametrize(
    ("form", "opset"),
    [({"batch": 3, "opset": 11, "kind": np.float64}, 18), ({"opset": 21}, 21)],
    ids=["old and fixed", "new"],
)
def test_an_onnx_file_is_exported_whatever_made_it(form, opset, tmp_path):
    policy = onnx_policy(history=True, **form)
    policy.graph.node.reverse()  # onnxruntime takes them in any order.
    for part in (policy, policy.graph, *policy.graph.node, *policy.graph.initializer):
        part.doc_string = f"made in {tmp_path}"
    export_agent(saved(policy, tmp_path), tmp_path / "bot")
    assert not leaks(tmp_path / "bot", tmp_path)
    model = onnx.load(tmp_path / "bot/policy.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert [(each.domain, each.version) for each in model.opset_import] == [("", opset)]
    assert f"with opset {opset}." in (tmp_path / "bot/README.md").read_text()


@pytest.mark.parametrize(
    "spec",
    [
        {
            "model": "shkobba_agents.models.on_observations.card_scorer:CardScorer",
            "options": {"head": 8},
        },
        {"model": f"{__file__}:Recalling", "goal": "match", "players": 4},
        {"body": f"{ROOT / 'examples/own_network.py'}:Residual", "reader": (8,)},
    ],
    ids=["the built-in model", "a model", "a body"],
)
def test_a_run_is_exported_by_the_spec_that_training_prints(spec, views, tmp_path):
    run = f"{run_folder(tmp_path, **spec)}:level=hard,trust=true"
    export_agent(run, tmp_path / "bot")
    assert not leaks(tmp_path / "bot", tmp_path)
    views = views[views["state"]["rules"]["players"] == spec.get("players", 2)]
    specs = tmp_path / "bot", f"{run},endgame=0"
    got, wanted = (load_agent(each, seed=0).assess(views[:99]) for each in specs)
    early = ~in_last_deal(views[:99])[got.candidates.turns]
    np.testing.assert_allclose(got.probabilities[early], wanted.probabilities[early], atol=1e-3)
    assert np.ptp(got.values[early]) > 0.1


def test_two_policies_that_fix_their_batchs_size_make_one_bot(views, tmp_path):
    runs = [tmp_path / "two", tmp_path / "four"]
    for run, players in zip(runs, (2, 4), strict=True):
        run.mkdir()
        run_folder(run, model=f"{__file__}:Reshaping", players=players)
    export_agent([f"{run}:trust=true" for run in runs], tmp_path / "bot")
    assert not leaks(tmp_path / "bot", tmp_path)


class Reshaping(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(OBSERVATION_SIZE, NUM_ACTIONS + 1)

    def forward(self, observation):
        outputs = self.layer(observation).reshape(len(observation), -1)
        return outputs[:, 1:], outputs[:, 0]


class Counting(torch.nn.Module):
    def forward(self, rows):
        return rows.view(len(rows), 2, 2).sum(2)


class Flattening(torch.nn.Linear):
    def forward(self, rows):
        return super().forward(rows).reshape(len(rows), -1)


class Untraceable(torch.nn.Module):
    """The tracer has no ONNX form for this operation."""

    def forward(self, rows):
        return rows.sinh()


@pytest.mark.parametrize(
    "make",
    [
        Counting,
        lambda: Flattening(4, 6),
        Untraceable,
        lambda: torch.nn.Sequential(torch.jit.script(torch.nn.Linear(4, 2))),
        lambda: torch.nn.Sequential(
            torch.nn.Unflatten(1, (2, 2)),
            torch.nn.TransformerEncoderLayer(2, 2, 4, batch_first=True),
        ),
    ],
    ids=["len", "len and -1", "sinh", "TorchScript", "a transformer"],
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_code_that_is_awkward_to_trace_is_converted_for_any_batch_in_silence(make, capfd):
    module, rows = make().eval(), np.random.default_rng(0).random((9, 4), dtype=np.float32)
    model = convert_users_code(module, {"rows": rows[:5]}, ["results"], "it")
    (results,) = Session(model, "it").run({"rows": rows}, ["results"])
    np.testing.assert_allclose(results, module(torch.from_numpy(rows)).detach(), atol=1e-3)
    assert capfd.readouterr() == ("", "")


def branching(observation):
    """No position of the check takes the first branch, so the check alone would not notice."""
    return observation.repeat_interleave(3, 1)[:, :NUM_ACTIONS] * (
        -1 if observation.max() > 1 else 1
    )


@pytest.mark.parametrize("policy", [branching, linear])
def test_what_cannot_be_converted_says_so_and_writes_nothing(policy, tmp_path):
    with pytest.raises(ShkobbaError, match=f'convert the policy "{policy.__name__}" to ONNX'):
        export_agent(policy_agent(policy, tensors=policy is branching), tmp_path / "bot")
    assert not list(tmp_path.iterdir())
