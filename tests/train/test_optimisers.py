import pytest
import torch

from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.updates.optimisers import Adam, Soap


def stepped(optimiser, *gradients):
    for gradient in gradients:
        optimiser.gradient[:] = torch.tensor(gradient)
        optimiser.step(learning_rate=0.1)


def test_two_steps_match_a_case_worked_out_on_paper_also_across_a_checkpoint():
    weights = [torch.nn.Parameter(torch.zeros(shape)) for shape in ((1, 2), ())]
    first = Adam(weights, ProcessGroup())
    stepped(first, [2.0, -0.5, 0.0])
    # The first step is the learning rate, whatever the gradient's size.
    assert weights[0][0].tolist() == pytest.approx([-0.1, 0.1], abs=1e-5)

    second = Adam(weights, ProcessGroup())
    second.load_state_dict(first.state_dict())
    stepped(second, [2.0, 1.0, 0.0])
    # For the second weight, the mean is (0.09 × −0.5 + 0.1 × 1) / 0.19 = 0.28947, and the mean
    # square is (0.000999 × 0.25 + 0.001 × 1) / 0.001999 = 0.62519.
    assert weights[0][0].tolist() == pytest.approx([-0.2, 0.1 - 0.028947 / 0.62519**0.5], abs=1e-5)
    assert weights[1].item() == 0


def fitted(kind, steps, resume_at=None):
    """A linear map's weights and loss, after learning it from strongly correlated inputs."""
    generator = torch.Generator().manual_seed(0)
    inputs = (
        torch.randn(200, 1, generator=generator) + torch.randn(200, 8, generator=generator) / 50
    )
    wanted = inputs @ torch.randn(8, 3, generator=generator)
    weights = torch.nn.Parameter(torch.zeros(3, 8))
    optimiser = kind([weights], ProcessGroup())
    for step in range(steps):
        if step == resume_at:
            state, optimiser = optimiser.state_dict(), kind([weights], ProcessGroup())
            optimiser.load_state_dict(state)
        optimiser.differentiate(loss := (inputs @ weights.T - wanted).square().mean())
        optimiser.step(0.1 * (1 - step / steps))
    return weights, loss.item()


def test_soap_learns_how_correlated_inputs_differ_where_adam_does_not():
    assert fitted(Soap, 200)[1] < fitted(Adam, 200)[1] / 100


def test_soap_goes_on_from_a_checkpoint_bit_for_bit():
    assert fitted(Soap, 70, resume_at=21)[0].equal(fitted(Soap, 70)[0])
