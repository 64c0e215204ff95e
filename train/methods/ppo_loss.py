"""PPO's loss on one minibatch, and its gradient by the network's outputs, in compiled code.

In torch this would be about a hundred small operations, whose fixed cost no second worker shares.
A test binds it to the same loss written in torch.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import Floats, Ints
from shkobba_train.methods.advantages import Targets

_PARTS = ("policy_loss", "value_loss", "entropy", "approx_kl", "clipfrac")


def ppo_loss(
    logits: Tensor,
    values: Tensor,
    starts: Ints,
    turns: Ints,
    old_policy: Floats,
    targets: Targets,
    *,
    clip: float,
    value_weight: float,
    entropy_weight: float,
) -> tuple[Tensor, dict[str, float]]:
    """A scalar that has the loss's gradient, and the loss's parts as means over the turns.

    The loss is `policy_loss + value_weight * value_loss - entropy_weight * entropy`. `starts`,
    `old_policy` and `targets` cover the whole experience, and `turns` indexes it. `logits` and
    `values` have one row for each candidate of those turns.
    """
    outputs = torch.stack([logits, values])
    gradient, sums = np.empty(outputs.shape, dtype=np.float32), np.zeros(len(_PARTS))
    weights = clip, value_weight, entropy_weight
    numbers = outputs.detach().cpu().numpy()
    _write_loss(numbers, starts, turns, old_policy, *targets, weights, gradient, sums)
    stand_in = outputs.flatten().dot(torch.from_numpy(gradient.ravel()).to(outputs.device))
    return stand_in, dict(zip(_PARTS, (sums / len(turns)).tolist(), strict=True))


@kernel
def _write_loss(
    outputs: Floats,
    starts: Ints,
    turns: Ints,
    old_policy: Floats,
    advantages: Floats,
    policy_weights: Floats,
    returns: Floats,
    value_weights: Floats,
    weights: tuple[float, float, float],
    gradient: Floats,
    sums: NDArray[np.float64],
) -> None:
    """`outputs` and `gradient` are `(2, rows)`: logits, then values. `sums` follows `_PARTS`."""
    clip, value_weight, entropy_weight = weights
    share, first = 1 / len(turns), 0
    for turn in turns:
        own = range(first, first + starts[turn + 1] - starts[turn])
        offset, first = starts[turn] - own.start, own.stop
        top, total = -np.inf, 0.0
        for move in own:
            top = max(top, outputs[0, move])
        for move in own:
            gradient[1, move] = np.exp(outputs[0, move] - top)  # Held here until the last loop.
            total += gradient[1, move]
        log_total, pull = np.log(total), 0.0

        for move in own:  # The loss, and its gradient by the log-probabilities.
            row = move + offset
            new, log_new = gradient[1, move] / total, outputs[0, move] - top - log_total
            old = max(old_policy[row], 1e-12)
            ratio = new / old
            gain = policy_weights[row] * advantages[row] * ratio
            capped = policy_weights[row] * advantages[row] * min(max(ratio, 1 - clip), 1 + clip)
            sums[0] -= min(gain, capped)
            sums[2] -= new * log_new
            sums[3] += old * (np.log(old) - log_new)
            sums[4] += policy_weights[row] * (abs(ratio - 1) > clip)
            gradient[0, move] = entropy_weight * new * (log_new + 1) - gain * (gain <= capped)
            pull += gradient[0, move]

        for move in own:  # Back through the softmax; and the critic's squared error.
            row = move + offset
            gradient[0, move] = share * (gradient[0, move] - pull * gradient[1, move] / total)
            error = outputs[1, move] - returns[row]
            sums[1] += value_weights[row] * error * error / 2
            gradient[1, move] = share * value_weight * value_weights[row] * error
