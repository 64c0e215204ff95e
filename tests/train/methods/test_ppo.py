"""PPO's loss, and the inputs that it keeps from play."""

import numpy as np
import pytest
import torch
from tiny_runs import tiny

from shkobba_agents.candidates import starts_of
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.advantages import Targets
from shkobba_train.methods.ppo_loss import ppo_loss
from shkobba_train.starting import first_network
from shkobba_train.trainer import Trainer

CLIP = 0.2


@pytest.mark.parametrize(
    ("advantage", "new", "loss", "push"),
    [
        (+1, 0.55, -1.1, +0.495),  # Within the clip: ratio × (1 − new).
        (+1, 0.70, -1.2, 0),  # A good move that has gained enough is left alone,
        (+1, 0.30, -0.6, +0.42),  # but one that has lost ground is still pushed up.
        (-1, 0.30, +0.8, 0),  # And likewise for a bad move.
        (-1, 0.70, +1.4, -0.42),
    ],
)
def test_a_move_that_was_played_at_even_odds_is_pushed_only_up_to_the_clip(
    advantage, new, loss, push
):
    logits = torch.tensor([new, 1 - new]).log().requires_grad_()
    targets = Targets(*np.float32([[advantage, 0], [1, 0], [0, 0], [0, 0]]))
    turn = np.array([0, 2]), np.array([0]), np.float32([0.5, 0.5]), targets
    scalar, parts = ppo_loss(
        logits, torch.zeros(2), *turn, clip=CLIP, value_weight=0, entropy_weight=0
    )
    scalar.backward()
    assert parts["policy_loss"] == pytest.approx(loss)
    assert parts["clipfrac"] == (new != 0.55)
    assert (-logits.grad).tolist() == pytest.approx([push, -push], abs=1e-6)


def test_the_compiled_loss_and_its_gradient_are_those_of_the_formula():
    random = np.random.default_rng(0)
    sizes, turns = random.integers(1, 6, size=60), np.sort(random.permutation(60)[:40])
    starts = starts_of(sizes)
    old_policy = np.concatenate([random.dirichlet(np.ones(size)) for size in sizes], dtype="f4")
    targets = Targets(*random.random((4, starts[-1]), dtype=np.float32))
    targets.advantages[:] -= 0.5
    rows = np.concatenate([np.arange(starts[turn], starts[turn + 1]) for turn in turns])
    outputs = np.log(old_policy[rows]) + random.normal(0, 0.3, (2, len(rows))).astype(np.float32)
    logits, values = (torch.tensor(each, requires_grad=True) for each in outputs)

    advantages, weights, returns, value_weights = (torch.tensor(each[rows]) for each in targets)
    old = torch.tensor(old_policy[rows])
    log_new = torch.cat([turn.log_softmax(0) for turn in logits.split(sizes[turns].tolist())])
    ratio = log_new.exp() / old
    surrogate = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    terms = {
        "policy_loss": -weights * surrogate,
        "value_loss": value_weights * (values - returns) ** 2 / 2,
        "entropy": -log_new.exp() * log_new,
        "approx_kl": old * (old.log() - log_new),
        "clipfrac": weights * ((ratio - 1).abs() > CLIP),
    }
    means = {name: term.sum() / len(turns) for name, term in terms.items()}
    plain = means["policy_loss"] + 0.5 * means["value_loss"] - 0.1 * means["entropy"]

    weighted = {"clip": CLIP, "value_weight": 0.5, "entropy_weight": 0.1}
    scalar, parts = ppo_loss(logits, values, starts, turns, old_policy, targets, **weighted)
    assert parts == pytest.approx({name: each.item() for name, each in means.items()}, abs=1e-5)
    assert parts["clipfrac"] > 0.1
    gradients = (torch.autograd.grad(each, (logits, values)) for each in (scalar, plain))
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    "changes",
    [
        {"play.solver": True, "network.reader": "[8]", "play.no_history": 0.5},
        {"rules.players": 4, "league.share": 0.5, "play.goal": "match", "play.rounds": 300},
    ],
)
def test_the_inputs_kept_from_play_give_each_turn_the_policy_that_it_had(changes):
    """In one minibatch the network has not moved yet, so any divergence is a mixed-up turn."""
    config = tiny(changes | {"ppo.minibatches": 1, "precision": "float32"})
    network = first_network(config)
    network.body[-1].weight.data *= 100
    trainer = Trainer(config, network, ProcessGroup())
    figures = [trainer.update() for _ in range(2)][-1]
    assert figures["losses/approx_kl"] == pytest.approx(0, abs=1e-6)
    assert figures["losses/clipfrac"] == 0
