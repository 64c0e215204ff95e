"""`policy_agent`: a module or a function as an agent."""

import pickle
import random

import numpy as np
import pytest
import torch
from policies_by_hand import WEIGHTS, linear, with_history_and_value
from positions_by_hand import game_with
from random_play import played, reshuffled

from shkobba_agents import load_agent, policy_agent, rate_moves
from shkobba_agents.export.samples import sample_views
from shkobba_agents.search.solver import is_solvable, last_deal_regrets
from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE, Game, Rules, action_of, observe
from shkobba_env.errors import ShkobbaError

TENSOR = torch.from_numpy(WEIGHTS)


@pytest.fixture(scope="module")
def views():
    return sample_views(load_agent("greedy", seed=0), 400)


def module():
    layer = torch.nn.Linear(OBSERVATION_SIZE, NUM_ACTIONS, bias=False)
    layer.weight.data = TENSOR.T.clone()
    return torch.nn.Sequential(torch.nn.Dropout(0.5), layer)


@pytest.mark.parametrize(
    "policy",
    [
        linear,
        module(),
        module().double(),
        lambda observation: torch.as_tensor(observation) @ TENSOR.clone().requires_grad_(),
        lambda observation: (linear(observation), observation[:, :1]),
        lambda observation: (linear(observation), None),
    ],
    ids=["numpy", "module", "doubles", "numpy to torch", "with values", "no values"],
)
def test_it_plays_the_best_legal_action_for_the_environments_observation(policy, views):
    observations, masks = observe(views)
    wanted = np.where(masks, observations @ WEIGHTS, -np.inf).argmax(axis=1)
    np.testing.assert_array_equal(policy_agent(policy, goal="match").act(views), wanted)


def test_a_function_gets_tensors_only_if_it_is_said_to_take_them(views):
    def policy(observation):
        return torch.mm(observation, TENSOR)

    wanted = policy_agent(linear).act(views)
    np.testing.assert_array_equal(policy_agent(policy, tensors=True).act(views), wanted)
    with pytest.raises(ShkobbaError, match="give `tensors=True`"):
        policy_agent(policy)


def test_it_is_shown_no_scores_unless_it_plays_for_the_match(views):
    level = views.copy()
    level["state"]["scores"], level["state"]["rules"]["target"] = 0, 11
    wanted = policy_agent(linear, goal="match").assess(level).probabilities
    assert policy_agent(linear).assess(views).probabilities == pytest.approx(wanted)
    assert policy_agent(linear, goal="match").assess(views).probabilities != pytest.approx(wanted)


def test_a_module_plays_its_latest_weights_and_stays_in_training(views):
    learning = module()
    learning[1].eval()
    agent = policy_agent(learning)
    before = agent.act(views)
    learning[1].weight.data *= -1
    assert (agent.act(views) != before).mean() > 0.5
    assert [part.training for part in learning.modules()] == [True, True, False]


def test_a_history_is_the_rounds_actions_newest_first_and_the_value_is_the_turns():
    given = []

    def policy(observation, history):
        given.append(history)
        return linear(observation), np.full(len(observation), 1.5)

    game = game_with("7d 2c 5c", "7h", others="9h 3c 4c", deck_size=24)
    game.play("7d:7h")
    game.play("9h")
    view = game.view(0)
    assert {each.value for each in rate_moves(policy_agent(policy), view)} == {1.5}
    assert given[-1].tolist() == [[action_of("9h") + 1, action_of("7d:7h") + 1] + [0] * 34]


@pytest.mark.parametrize("rules", [Rules(cut_shown=False), Rules(players=4)], ids=["two", "four"])
def test_reshuffling_hidden_cards_changes_nothing_that_it_is_given(rules):
    agent, game = policy_agent(with_history_and_value), played(8, rules)
    other = Game.from_position(reshuffled(game.position(), game.turn, random.Random(0)))
    assert other.position() != game.position()
    assert rate_moves(agent, game.view(game.turn)) == rate_moves(agent, other.view(game.turn))


def test_it_takes_the_solver_and_pickles(views):
    last_deal = views[is_solvable(views)]
    alone = last_deal_regrets(last_deal, policy_agent(linear).act(last_deal))
    solving = pickle.loads(pickle.dumps(policy_agent(linear, solver=True)))
    assert last_deal_regrets(last_deal, solving.act(last_deal)).max() == 0 < alone.max()


@pytest.mark.parametrize(
    ("policy", "settings", "reason"),
    [
        (lambda seen: seen, {}, r"the shape \(3, 1096\), not \(3, 385\)"),
        (lambda seen: (linear(seen), seen), {}, "one value for each observation"),
        (lambda seen: linear(seen) * np.nan, {}, "a logit that is not finite"),
        (lambda seen: (linear(seen), seen[:, 0] + np.inf), {}, "a value that is not a finite"),
        (lambda seen: (seen, seen, seen), {}, "a pair of logits and values, not 3 things"),
        (lambda seen: None, {}, "not None"),
        (lambda seen: 1 / 0, {}, "ZeroDivisionError"),
        (lambda seen, mask: seen, {}, "missing 1 required positional argument: 'mask'"),
        (torch.nn.Linear(7, NUM_ACTIONS), {}, '"Linear" fails on a batch of 3'),
        (torch.nn.Linear, {}, "Linear is a class"),
        ("ppo.onnx", {}, "use load_agent"),
        (linear, {"solvr": True}, 'no setting "solvr"'),
        (linear, {"solver": 7}, "solver=7 is wrong"),
        (linear, {"search": "mcts"}, "needs a model that gives values"),
        (with_history_and_value, {"sensible": True}, "gives each move a value"),
    ],
)
def test_a_fault_is_named_at_once(policy, settings, reason):
    with pytest.raises(ShkobbaError, match=reason):
        policy_agent(policy, **settings)
