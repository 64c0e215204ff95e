"""What every worker does: update, evaluate now and then, and agree on when to stop."""

import json
import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple, Self, TypeAlias

from safetensors.torch import load

from shkobba_agents.external.trust import require_trust
from shkobba_agents.models.description import OWN_MODELS, NetworkSpec
from shkobba_agents.models.weights import NETWORK, build_network, with_prefix
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.signals import Abandoned, StopRequests
from shkobba_train.config.schema import Config
from shkobba_train.distributed.launcher import local_place
from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError
from shkobba_train.distributed.workers import tuned_for_one_core
from shkobba_train.evaluation.duels import Monitor
from shkobba_train.runs.footprint import check_fits
from shkobba_train.storage.checkpoints import RunState
from shkobba_train.storage.sources import changed_since, code_named
from shkobba_train.storage.writer import RunWriter
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import device_for

Observer: TypeAlias = Callable[[int, dict[str, float]], None]
"""Told the steps so far and the latest figures, by TensorBoard tag, after every update."""

_log = logging.getLogger(__name__)


class Briefing(NamedTuple):
    """All that a worker needs to start. It may be on another host, without the run folder."""

    config: Config
    spec: NetworkSpec
    progress: RunState
    weights: bytes  # a weights file or a checkpoint

    def send(self, group: ProcessGroup) -> None:
        group.exchange(json.dumps([part.model_dump(mode="json") for part in self[:3]]).encode())
        group.exchange(self.weights)

    @classmethod
    def receive(cls, group: ProcessGroup) -> Self:
        try:
            config, spec, progress = json.loads(group.exchange(b"")[0])
            weights = group.exchange(b"")[0]
        except WorkerLostError as error:
            message = "the run did not start. The output of the worker that stopped first says why."
            raise WorkerLostError(message) from error
        return cls(Config(**config), NetworkSpec(**spec), RunState(**progress), weights)


def follow(group: ProcessGroup, trusted: Sequence[str] | None = None) -> int | None:
    """Work as the leader says. Returns the signal that stopped the run early, if one did.

    Unless `trusted` is None, it lists the only code that the leader may have this worker run.
    """
    briefing = Briefing.receive(group)
    if trusted is not None:
        sent = filter(None, [*code_named(briefing.config), briefing.spec.code])
        require_trust(sent, [*trusted, *OWN_MODELS], "the first worker")
    local_rank, local_size = local_place(group)
    if local_rank == 0:  # So this is another host, of which the leader has checked nothing.
        check_fits(briefing.config, group.size, local_size)
        for name in changed_since(briefing.progress.digests, briefing.config):
            if name != briefing.config.init:
                _log.warning("%s is not the same here as on the first host.", name)
    with StopRequests(if_stuck=lambda: os._exit(1)) as stop:
        return work(briefing, group, stop)


def work(
    briefing: Briefing,
    group: ProcessGroup,
    stop: StopRequests,
    writer: RunWriter | None = None,
    observer: Observer | None = None,
) -> int | None:
    """Update until the budget is spent or a signal asks to stop, and return that signal.

    The leader has the `writer`. When this returns or raises, it holds a state to go on from.
    """
    config, _, progress, _ = briefing

    def is_finished() -> bool:
        return progress.steps >= config.steps and progress.unevaluated is None

    def hold() -> None:
        if writer:
            writer.hold(trainer)

    with ExitStack() as stack:
        stack.enter_context(tuned_for_one_core())
        try:
            with stop.abandonable():
                trainer = _restored(briefing, group)
                stack.callback(trainer.league.close)
                monitor = stack.enter_context(closing(Monitor(config)))
            if writer and not progress.updates:
                writer.keep_snapshot(trainer, None)
            signal = 0
            while not is_finished() and not signal:
                if (figures := progress.unevaluated) is None:
                    steps_before = progress.steps
                    with stop.abandonable():
                        figures = _update(trainer, monitor, progress)
                    if writer:
                        writer.keep_snapshot(trainer, steps_before)
                if progress.unevaluated is not None:
                    hold()
                    with stop.abandonable():
                        figures = figures | _evaluate(trainer, monitor, progress)
                if writer:
                    writer.log_update(trainer, figures)
                try:
                    if observer and "charts/SPS" in figures:  # An evaluation alone is no update.
                        observer(progress.steps, figures)
                except BaseException:
                    hold()
                    raise
                with stop.abandonable():
                    signal = group.highest(stop.number)
            hold()
        except (Abandoned, WorkerLostError):
            if not stop.number:
                raise
            return stop.number  # The other workers may have had the signal too, and have left.
    return None if is_finished() else signal


def _restored(briefing: Briefing, group: ProcessGroup) -> Trainer:
    config, spec, progress, weights = briefing
    tensors = load(weights)
    network = build_network(spec)
    try:
        network.load_state_dict(with_prefix(tensors, NETWORK))
    except RuntimeError:
        raise ShkobbaError(f"the run's weights don't fit what {spec.code} now builds.") from None
    trainer = Trainer(config, network.to(device_for(config.device, local_place(group)[0])), group)
    if progress.updates:
        trainer.load_state_dict(tensors)
        trainer.updates, trainer.steps = progress.updates, progress.steps
    return trainer


def _update(trainer: Trainer, monitor: Monitor, progress: RunState) -> dict[str, float]:
    started = time.perf_counter()
    figures = trainer.update()
    seconds = time.perf_counter() - started
    figures["charts/SPS"] = (trainer.steps - progress.steps) / seconds
    if progress.simulated_moves is not None:
        played = trainer.steps - progress.steps
        progress.simulated_moves += round(figures.get("charts/simulated_moves", played))
    if monitor.is_due(progress.steps, trainer.steps):
        progress.unevaluated = figures
    progress.updates, progress.steps = trainer.updates, trainer.steps
    progress.seconds += seconds
    return figures


def _evaluate(trainer: Trainer, monitor: Monitor, progress: RunState) -> dict[str, float]:
    started = time.perf_counter()
    figures = monitor.evaluate(trainer)
    seconds = time.perf_counter() - started
    progress.unevaluated = None
    progress.seconds += seconds
    progress.evaluation_seconds += seconds
    return figures
