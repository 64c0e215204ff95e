"""PPO's loss, and the inputs that it keeps from play."""

import numpy as np
import pytest
import torch
from tiny_runs import tiny

from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.advantages import Targets
from shkobba_train.methods.ppo import loss_parts
from shkobba_train.trainer import Trainer
from shkobba_train.updates.learner import Batch
from shkobba_train.updates.starting import first_network

CLIP = 0.2


def one_turn(logits):
    owners, played = torch.tensor([0, 0]), torch.tensor([0])
    return Batch(np.arange(1), np.arange(2), owners, played, logits.log_softmax(0), torch.zeros(2))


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
    parts = loss_parts(one_turn(logits), targets, np.log(np.float32([0.5, 0.5])), {}, CLIP)
    parts["policy_loss"].backward()
    assert parts["policy_loss"].item() == pytest.approx(loss)
    assert parts["clipfrac"] == (new != 0.55)
    assert (-logits.grad).tolist() == pytest.approx([push, -push], abs=1e-6)


def test_the_magnet_and_the_proximal_term_give_the_step_of_magnetic_mirror_descent():
    """Sokota et al. (2023): the new policy is ∝ (old × magnet^αη × e^ηq)^(1 / (1 + αη))."""
    old, magnet, q = np.float32([[0.7, 0.3], [0.4, 0.6], [0.1, 0.3]])
    alpha, eta = 0.5, 2.0
    wanted = (old * magnet ** (alpha * eta) * np.exp(eta * q)) ** (1 / (1 + alpha * eta))
    logits = torch.tensor(wanted).log().requires_grad_()
    targets = Targets(q - old @ q, old, *np.zeros((2, 2), np.float32))
    anchors = {"proximal": np.log(old), "magnet": np.log(magnet)}
    parts = loss_parts(one_turn(logits), targets, np.log(old), anchors, clip=1)
    (parts["policy_loss"] + alpha * parts["magnet"] + parts["proximal"] / eta).backward()
    assert logits.grad.tolist() == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("setting", ["ppo.magnet", "ppo.proximal"])
def test_a_strong_anchor_holds_the_policy_back(setting):
    def divergence(weight):
        config = tiny({setting: weight, "ppo.epochs": 100, "ppo.clip": 1})
        return Trainer(config, first_network(config), ProcessGroup()).update()["losses/approx_kl"]

    assert divergence(30) < divergence(0) / 5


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
