"""The policy as a torch module, before it becomes ONNX, on networks made for the purpose."""

import numpy as np
import pytest
import torch
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.export.check import check_graph
from shkobba_agents.export.facts import Facts, GraphOutputs, facts_of, moves_of
from shkobba_agents.export.graph import Policy
from shkobba_agents.export.samples import sample_views
from shkobba_agents.export.tensor_observations import observations_of
from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_env import Move, Rules
from shkobba_env.encoding.observations import OBSERVATION_SLICES, observe
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_view


@pytest.fixture(scope="module")
def views():
    overtime = [view_with("7d", "3s 4h", scores=(13, 13), turn=turn) for turn in (0, 1)]
    far = view_with("7d 2c", "3s 4h", scores=(0, 50), rules=Rules(target=51))
    played = sample_views(load_agent("random", seed=0), 1500)
    return join([played, *map(read_view, [*overtime, far])])


def network(players, goal, seed=0):
    made = Network(NetworkSpec(hidden=(16,), reader=(8,), players=players, goal=goal), seed)
    made.reader[-1].weight.data *= 50
    made.body[-1].weight.data *= 50
    made.outcomes[:6, :6] = torch.rand(6, 6, generator=torch.Generator().manual_seed(seed))
    made.outcomes[-1, 0] = made.outcomes[0, -1] = 0.1
    return made


def runner(networks):
    policy = Policy(networks)

    @torch.inference_mode()
    def run(views):
        return GraphOutputs(
            *(part.numpy() for part in policy(*map(torch.from_numpy, facts_of(views))))
        )

    return run


def test_the_sample_has_every_option_and_every_kind_of_history(views):
    state, known = views["state"], views["history"]["size"]
    assert len(np.unique(state["rules"])) > 32
    late = known[state["deck_size"] < 12]
    assert {0, 1, 30} <= set(late.tolist())
    assert (state["deck_size"] == 40).any()


def test_the_observations_are_the_engines(views):
    twin = observations_of(Facts(*(torch.from_numpy(fact).float() for fact in facts_of(views))))
    engine, _ = observe(views)
    for name, part in OBSERVATION_SLICES.items():
        np.testing.assert_allclose(twin[:, part], engine[:, part], atol=1e-6, err_msg=name)


@pytest.mark.parametrize(
    "networks",
    [
        {2: network(2, "match"), 4: network(4, "match", seed=1)},
        {2: network(2, "round"), 4: network(4, "match", seed=1)},
        dict.fromkeys((2, 4), network(2, "round")),
    ],
    ids=["two networks", "two goals", "a run"],
)
def test_every_output_is_pythons(views, networks):
    check_graph(runner(networks), networks, views)


@pytest.mark.parametrize("output", GraphOutputs._fields)
def test_the_check_notices_a_fault_in_any_output(views, output):
    networks = dict.fromkeys((2, 4), network(4, "match"))
    run = runner(networks)

    def faulty(batch):
        outputs = run(batch)
        return outputs._replace(**{output: np.roll(getattr(outputs, output), 1, axis=0)})

    with pytest.raises(ShkobbaError, match="than Python does"):
        check_graph(faulty, networks, views[:50])


def test_ties_go_to_the_lowest_card(views):
    indifferent = network(4, "match")
    indifferent.body[-1].weight.data.zero_()
    outputs = runner({2: indifferent, 4: indifferent})(views[:300])
    candidates = list_candidates(states_of(views[:300]))
    first = candidates.moves[candidates.starts[:-1]]
    np.testing.assert_array_equal(moves_of(outputs.card, outputs.taken), first)


@pytest.mark.parametrize(("shown", "move"), [(True, "5c:5h"), (False, "5s:5h")])
def test_a_shown_cut_card_is_played_before_its_twin(shown, move):
    cut = {"card": "5c", "choice": "keep"}
    view = view_with("5s 5c 9h", "5h 10h 10s 10c", cut=cut, rules=Rules(cut_shown=shown))
    outputs = runner(dict.fromkeys((2, 4), network(2, "round")))(read_view(view))
    listed = moves_of(outputs.legal_card, outputs.legal_taken)
    assert [str(Move.from_code(code)) for code in listed] == [move, "9h"]
