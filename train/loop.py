"""What every worker does: update, evaluate now and then, and agree on when to stop."""

import json
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple, Self, TypeAlias

from safetensors.torch import load

from shkobba_agents.models.network import Network, NetworkSpec
from shkobba_agents.models.weights import NETWORK, with_prefix
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import stop_requests, tuned_for_one_core
from shkobba_train.evaluation.monitor import Monitor
from shkobba_train.starting import device_for
from shkobba_train.storage.checkpoints import Progress
from shkobba_train.trainer import Trainer

AfterUpdate: TypeAlias = Callable[[Trainer, dict[str, float], bool], None]
"""Told the trainer, the update's figures, and whether that update was the last."""


class Briefing(NamedTuple):
    """All that a worker needs to start. It may be on another host, so it reads no file."""

    config: Config
    spec: NetworkSpec
    progress: Progress
    weights: bytes  # a weights file or a checkpoint

    def send(self, group: ProcessGroup) -> None:
        group.exchange(json.dumps([part.model_dump(mode="json") for part in self[:3]]).encode())
        group.exchange(self.weights)

    @classmethod
    def receive(cls, group: ProcessGroup) -> Self:
        config, spec, progress = json.loads(group.exchange(b"")[0])
        weights = group.exchange(b"")[0]
        return cls(Config(**config), NetworkSpec(**spec), Progress(**progress), weights)


def work(
    briefing: Briefing, group: ProcessGroup, after_update: AfterUpdate | None = None
) -> int | None:
    """Update until the budget is spent or a signal asks to stop, and return that signal."""
    config, stop = briefing.config, 0
    with ExitStack() as stack:
        signals = stack.enter_context(stop_requests())
        stack.enter_context(tuned_for_one_core())
        trainer = _restored(briefing, group)
        stack.callback(trainer.league.close)
        monitor = stack.enter_context(closing(Monitor(config)))
        while trainer.steps < config.steps and not stop:
            figures = _update(trainer, monitor, briefing.progress)
            stop = group.highest(max(signals, default=0))
            if after_update:
                after_update(trainer, figures, stop > 0 or trainer.steps >= config.steps)
    return stop if trainer.steps < config.steps else None


def _restored(briefing: Briefing, group: ProcessGroup) -> Trainer:
    config, spec, progress, weights = briefing
    tensors = load(weights)
    network = Network(spec)
    network.load_state_dict(with_prefix(tensors, NETWORK))
    device = device_for(config.device, int(os.environ.get("LOCAL_RANK", group.rank)))
    trainer = Trainer(config, network.to(device), group)
    if progress.updates:
        trainer.load_state_dict(tensors)
        trainer.updates, trainer.steps = progress.updates, progress.steps
    return trainer


def _update(trainer: Trainer, monitor: Monitor, progress: Progress) -> dict[str, float]:
    """One update, and an evaluation if one is due."""
    started = time.perf_counter()
    figures = trainer.update()
    updated = time.perf_counter()
    figures["charts/SPS"] = (trainer.steps - progress.steps) / (updated - started)
    if monitor.is_due(progress.steps, trainer.steps):
        figures |= monitor.evaluate(trainer)
        progress.evaluation_seconds += time.perf_counter() - updated
    progress.seconds += time.perf_counter() - started
    progress.updates, progress.steps = trainer.updates, trainer.steps
    return figures
