"""A training run as its leader sees it: the folder, the workers, the log and the checkpoints."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_agents.specs import load_agent
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.reading import load_config
from shkobba_train.config.schema import Config
from shkobba_train.distributed.workers import assembled, launched_rank
from shkobba_train.evaluation.monitor import margin_tags
from shkobba_train.league import PAST
from shkobba_train.loop import Briefing, work
from shkobba_train.starting import device_for, first_network
from shkobba_train.storage.checkpoints import Checkpoints, Progress
from shkobba_train.storage.events import EventLog
from shkobba_train.storage.run_folder import claimed, default_folder, describe_run
from shkobba_train.trainer import Trainer, own_reward

Observer: TypeAlias = Callable[[int, dict[str, float]], None]
"""Told the steps so far and the latest figures, by TensorBoard tag, after every update."""


@dataclass(frozen=True)
class Run:
    """Where a run stands when `train` returns."""

    folder: Path
    steps: int
    seconds: float
    evaluation_seconds: float
    stopped_by: int | None
    """The signal that stopped it early, if one did."""


def train(
    config: Config,
    out: str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    name: str = "run",
    observer: Observer | None = None,
) -> Run | None:
    """Train into the folder `out`, or a new one under `runs/` that is called after `name`.

    Under `torchrun`, every process calls this, and all but the first get None.
    """
    if launched_rank():
        with assembled(config.workers) as group:
            work(Briefing.receive(group), group)
        return None

    _check_names(config)
    network = None if resume else first_network(config)  # A mistake in it must leave no folder.
    folder = Path(out).expanduser() if out else default_folder(name, resume=resume)
    with ExitStack() as stack:
        stack.enter_context(claimed(folder, config, resume=resume))
        checkpoints = Checkpoints(folder, config)
        briefing = _briefing(config, folder, checkpoints, network)
        progress = briefing.progress
        describe_run(folder, config)
        events = EventLog(folder, progress.event_files, progress.steps)
        stack.enter_context(closing(events))
        events.describe(config, margin_tags(config), progress.steps)
        group = stack.enter_context(assembled(config.workers))
        briefing.send(group)
        stopped_by = work(briefing, group, _Books(progress, checkpoints, events, observer).keep)
    return Run(folder, progress.steps, progress.seconds, progress.evaluation_seconds, stopped_by)


def _check_names(config: Config) -> None:
    """Fail on a wrong agent, device or import path before any work starts."""
    device_for(config.device, 0)
    own_reward(config)
    keys = {
        "league.opponents": [name for name in config.league.opponents if name != PAST],
        "evaluation.opponents": config.evaluation.opponents,
        "evaluation.final_opponents": config.evaluation.final_opponents,
    }
    for key, specs in keys.items():
        for spec in specs:
            try:
                load_agent(spec).close()
            except ShkobbaError as error:
                raise ShkobbaError(f'"{key}": {error}') from error


def _briefing(
    config: Config, folder: Path, checkpoints: Checkpoints, network: Network | None
) -> Briefing:
    """Start from the latest checkpoint, if there is one."""
    latest = checkpoints.latest()
    if latest is None:
        network = network or first_network(config)
        return Briefing(config, network.spec, Progress(), weights_to_bytes(network))
    path, progress = latest
    if config.steps < min(progress.steps, load_config(folder).steps):
        raise ShkobbaError(
            f'cannot resume with "steps" at {config.steps:,}: '
            f"the run has already played {progress.steps:,} moves."
        )
    spec = load_network(path, trust=config.network.body or False).spec
    return Briefing(config, spec, progress, path.read_bytes())


class _Books:
    """What the leader alone keeps."""

    def __init__(
        self,
        progress: Progress,
        checkpoints: Checkpoints,
        events: EventLog,
        observer: Observer | None,
    ) -> None:
        self._progress, self._checkpoints, self._events = progress, checkpoints, events
        self._observer = observer
        self._saved_at = time.monotonic()

    def keep(self, trainer: Trainer, figures: dict[str, float], last: bool) -> None:
        progress = self._progress
        self._events.add(figures, progress.steps)
        best = self._is_best(figures.get(margin_tags(trainer.config)[-1]))
        due = time.monotonic() - self._saved_at >= trainer.config.checkpoints.seconds
        if best or due or last:
            progress.event_files = self._events.sizes()
            self._checkpoints.save(trainer, progress, best=best)
            self._saved_at = time.monotonic()
        if self._observer:
            self._observer(progress.steps, figures)

    def _is_best(self, margin: float | None) -> bool:
        before = self._progress.best_margin
        if margin is None or (before is not None and margin <= before):
            return False
        self._progress.best_margin = margin
        return True
