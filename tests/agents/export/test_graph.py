"""The policy as a torch module, before it becomes ONNX, on networks made for the purpose."""

import numpy as np
import pytest
import torch
from positions_by_hand import tenth_diamond, view_with

from shkobba_agents import load_agent
from shkobba_agents.bot import Bot
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.export.graph.check import check_graph
from shkobba_agents.export.graph.observations import histories_of, observations_of, rules_of
from shkobba_agents.export.graph.policy import Policy
from shkobba_agents.export.samples import sample_views
from shkobba_agents.loading.exports.facts import Facts, GraphOutputs, facts_of, moves_of
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_env import Move, Rules
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.encoding.observations import OBSERVATION_SLICES, observe
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_view
from shkobba_env.rules import OPTIONS


@pytest.fixture(scope="module")
def views():
    overtime = [view_with("7d", "3s 4h", scores=(13, 13), turn=turn) for turn in (0, 1)]
    far = view_with("7d 2c", "3s 4h", scores=(0, 50), rules=Rules(target=51))
    overtime += [
        view_with("7d", "3s 4h", scores=scores, turn=turn, rules=Rules(win_by=2))
        for scores in ((10, 10), (11, 10), (13, 14), (10, 2))
        for turn in (0, 1)
    ]
    played = sample_views(load_agent("random", seed=0), 1500)
    return join([played, *map(read_view, [*overtime, far])])


def network(players, goal, seed=0, features=0):
    made = Network(
        NetworkSpec(hidden=(16,), reader=(8,), players=players, goal=goal, features=features), seed
    )
    made.reader[-1].weight.data *= 50
    made.body[-1].weight.data *= 50
    made.outcomes[:6, :6] = torch.rand(6, 6, generator=torch.Generator().manual_seed(seed))
    made.outcomes[-1, 0] = made.outcomes[0, -1] = 0.1
    return made


def agents_of(two, four=None, **settings):
    return Bot(**settings), {2: two, 4: four or two}


def as_floats(facts):
    return Facts(*(torch.from_numpy(fact).float() for fact in facts))


def runner(agents):
    policy = Policy(*agents, Rules(), examples=None)

    @torch.inference_mode()
    def run(views):
        return GraphOutputs(
            *(part.numpy() for part in policy(*map(torch.from_numpy, facts_of(views))))
        )

    return run


def test_the_sample_has_every_option_and_every_kind_of_history(views):
    state, known = views["state"], views["history"]["size"]
    rules = state["rules"]
    assert len(np.unique(rules)) > 32
    assert all(len(np.unique(rules[option.name])) > 1 for option in OPTIONS)
    past_target = state["scores"].max(axis=1) > rules["target"]
    assert (past_target & (rules["win_by"] == 2))[:1500].any()
    late = known[state["deck_size"] < 12]
    assert {0, 1, 30} <= set(late.tolist())
    assert (state["deck_size"] == 40).any()


def test_the_observations_are_the_engines(views):
    facts = as_floats(facts_of(views))
    twin = observations_of(facts, rules_of(facts, torch.zeros(len(OPTIONS))))
    engine, _ = observe(views)
    for name, part in OBSERVATION_SLICES.items():
        np.testing.assert_allclose(twin[:, part], engine[:, part], atol=1e-6, err_msg=name)


def test_the_histories_are_the_engines_wherever_the_padding_is(views):
    facts = as_floats(facts_of(views[:300], whole_round=True))
    wanted = encode_histories(views[:300]["history"])
    np.testing.assert_array_equal(histories_of(facts), wanted)
    padded_behind = facts._replace(
        moves_card=torch.nn.functional.pad(facts.moves_card, (0, 2), value=-1),
        moves_taken=torch.nn.functional.pad(facts.moves_taken, (0, 0, 0, 2)),
    )
    np.testing.assert_array_equal(histories_of(padded_behind), wanted)


@pytest.mark.slow
@pytest.mark.parametrize(
    "agents",
    [
        agents_of(network(2, "match"), network(4, "match", seed=1)),
        agents_of(network(2, "round"), network(4, "match", seed=1)),
        agents_of(network(2, "round")),
    ],
    ids=["two networks", "two goals", "a run"],
)
def test_every_output_is_pythons(views, agents):
    check_graph(runner(agents), *agents, views)


@pytest.mark.parametrize("goal", ["match", "round"])
def test_the_graph_is_as_sensible_as_python(views, goal):
    """These networks' values are wild, so they rule moves out for every reason."""
    agents = agents_of(network(4, "match"), goal=goal, sensible=True)
    check_graph(runner(agents), *agents, join([views[-600:], read_view(tenth_diamond(Rules()))]))


@pytest.mark.parametrize(("trained", "asked"), [("round", "match"), ("match", "round")])
def test_a_network_plays_for_the_goal_that_it_is_asked_to(views, trained, asked):
    agents = agents_of(network(2, trained), goal=asked)
    check_graph(runner(agents), *agents, views[-200:])


def test_each_network_gets_the_twins_of_its_own_blocks(views):
    agents = agents_of(network(2, "match", features=0), network(4, "match", features=1))
    check_graph(runner(agents), *agents, views[:100])


@pytest.mark.parametrize("output", GraphOutputs._fields)
def test_the_check_notices_a_fault_in_any_output(views, output):
    agents = agents_of(network(4, "match"))
    run = runner(agents)

    def faulty(batch):
        outputs = run(batch)
        return outputs._replace(**{output: np.roll(getattr(outputs, output), 1, axis=0)})

    with pytest.raises(ShkobbaError, match="than Python does"):
        check_graph(faulty, *agents, views[:50])


def test_the_exports_rules_stand_in_for_those_that_the_input_leaves_off(views):
    facts = facts_of(views[views["state"]["rules"]["win_by"] == 2][:20])
    policy = Policy(*agents_of(network(2, "match")), Rules(win_by=2), examples=None)
    short = facts._replace(rules=facts.rules[:, :5])
    with torch.inference_mode():
        given, filled = (policy(*map(torch.from_numpy, each)).payoffs for each in (facts, short))
    assert given.equal(filled)


def test_ties_go_to_the_lowest_card(views):
    indifferent = network(4, "match")
    indifferent.body[-1].weight.data.zero_()
    outputs = runner(agents_of(indifferent))(views[:300])
    candidates = list_candidates(states_of(views[:300]))
    first = candidates.moves[candidates.starts[:-1]]
    np.testing.assert_array_equal(moves_of(outputs.card, outputs.taken), first)


@pytest.mark.parametrize(("shown", "move"), [(True, "5c:5h"), (False, "5s:5h")])
def test_a_shown_cut_card_is_played_before_its_twin(shown, move):
    cut = {"card": "5c", "choice": "keep"}
    view = view_with("5s 5c 9h", "5h 10h 10s 10c", cut=cut, rules=Rules(cut_shown=shown))
    outputs = runner(agents_of(network(2, "round")))(read_view(view))
    listed = moves_of(outputs.legal_card, outputs.legal_taken)
    assert [str(Move.from_code(code)) for code in listed] == [move, "9h"]
