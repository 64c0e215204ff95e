import pytest
import torch

from shkobba_train.adam import Adam


def stepped(optimiser, *gradients):
    for gradient in gradients:
        optimiser.gradient[:] = torch.tensor(gradient)
        optimiser.step(learning_rate=0.1)


def test_two_steps_match_a_case_worked_out_on_paper_also_across_a_checkpoint():
    weights = [torch.nn.Parameter(torch.zeros(shape)) for shape in ((1, 2), ())]
    first = Adam(weights)
    stepped(first, [2.0, -0.5, 0.0])
    # The first step is the learning rate, whatever the gradient's size.
    assert weights[0][0].tolist() == pytest.approx([-0.1, 0.1], abs=1e-5)

    second = Adam(weights)
    second.load_state_dict(first.state_dict())
    stepped(second, [2.0, 1.0, 0.0])
    # For the second weight, the mean is (0.09 × −0.5 + 0.1 × 1) / 0.19 = 0.28947, and the mean
    # square is (0.000999 × 0.25 + 0.001 × 1) / 0.001999 = 0.62519.
    assert weights[0][0].tolist() == pytest.approx([-0.2, 0.1 - 0.028947 / 0.62519**0.5], abs=1e-5)
    assert weights[1].item() == 0
