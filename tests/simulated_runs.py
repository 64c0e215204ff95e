"""Run folders with made-up results, whose truth a test knows."""

from math import exp

from shkobba_eval import DuelResult, Estimate
from shkobba_train import Run, load_config
from shkobba_train.storage.measurements import Curves, write_results
from shkobba_train.storage.run_folder import RunFolder


def simulate(folder, margin, *overrides, seed=0, speed=1e5, done=1.0):
    """A run whose margin over counter rises to this one, stopped after a share of its steps."""
    config = load_config("quickstart", [*overrides, f"seed={seed}"])
    folder.mkdir(parents=True)
    RunFolder(folder).begin(config)
    curves = Curves(folder, 0)
    for tenth in range(round(10 * done) + 1):
        step = config.steps * tenth // 10
        now = margin - 2 * (exp(-tenth) - exp(-10))
        figures = {"margin": now, "margin_low": now - 0.1, "margin_high": now + 0.1}
        curves.add(
            step, step, {"seconds": step / speed}, {f"{k}/counter": v for k, v in figures.items()}
        )
    curves.write()
    if done == 1:
        duels = {
            name: DuelResult(100, Estimate(mean, mean - 0.03, mean + 0.03), Estimate(0.5, 0, 1), {})
            for name, mean in (("greedy", margin + 0.4), ("counter", margin))
        }
        write_results(
            folder,
            Run(folder, config, config.steps, config.steps / speed, 0, duels=duels).to_dict(),
        )
    return folder
