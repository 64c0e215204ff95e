"""A training run as its leader sees it: the checks, the workers, the folder and the checkpoints."""

import hashlib
import logging
import os
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.migrations import described_network
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_agents.specs import load_agent
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.machine import usable_cores
from shkobba_env.system.signals import Abandoned, StopRequests
from shkobba_eval.duels import DuelResult
from shkobba_train.config.schema import Config, is_past
from shkobba_train.distributed.launcher import launched_group, launched_rank, local_place
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import local_group
from shkobba_train.endgame import position_of
from shkobba_train.evaluation.duels import final_duels
from shkobba_train.footprint import check_fits
from shkobba_train.loop import Briefing, Observer, follow, work
from shkobba_train.method import method_of
from shkobba_train.starting import device_for, first_network, precision_of
from shkobba_train.storage.checkpoints import Header
from shkobba_train.storage.measurements import results_data, write_results
from shkobba_train.storage.resuming import Resumption
from shkobba_train.storage.run_folder import RunFolder, check_available, claimed
from shkobba_train.storage.sources import code_named
from shkobba_train.storage.writer import RunWriter
from shkobba_train.trainer import own_reward

_log = logging.getLogger(__name__)
_calls = count()


@dataclass(frozen=True)
class Run:
    """Where a run stands when `train` returns. The counts include earlier sessions of the run."""

    folder: Path
    """The run folder, which `load_agent` and `load_config` both take."""
    steps: int
    """The moves that the saved weights have been trained on, of all seats and workers."""
    seconds: float
    """The wall-clock time of the updates and of the evaluations between them."""
    evaluation_seconds: float
    """The part of `seconds` that those evaluations took."""
    stopped_by: int | None
    """The number of the signal that stopped it, or None."""
    figures: dict[str, float] = field(default_factory=dict)
    """The figures of this session's last update, by TensorBoard tag."""
    duels: dict[str, DuelResult] = field(default_factory=dict)
    """The final duels, by opponent. A run that was stopped early has none."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, as a finished run keeps it in `results.json`."""
        return results_data(self.steps, self.seconds, self.evaluation_seconds, self.duels)


def train(
    config: Config,
    out: str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    name: str = "run",
    observer: Observer | None = None,
    accept_changes: bool = False,
) -> Run | None:
    """Train into the folder `out`, or a new one under `runs/` that is called after `name`.

    With `resume`, the run in that folder goes on from its last checkpoint. It is refused if an
    opponent, code or data that the config names has changed since, unless `accept_changes`.
    `observer(steps, figures)` is called after each update. A run that spends its budget plays its
    final duels, and keeps their results in its folder.

    Ctrl-C or SIGTERM saves the run, and then has its usual effect: Ctrl-C raises KeyboardInterrupt.
    If your own handler of the signal returns, so does this, with `stopped_by` set.

    Under `torchrun`, every process calls this, and all but the first get None.
    """
    if launched_rank():
        if number := follow_launch(code_named(config)):
            signal.raise_signal(number)
        return None
    with leading(config, out, resume=resume, name=name, accept_changes=accept_changes) as leader:
        run = leader.train(observer)
        run = run if run.stopped_by else leader.conclude()
    if run.stopped_by:
        signal.raise_signal(run.stopped_by)
    return run


def follow_launch(trusted: list[str] | None) -> int | None:
    """Be one of a launcher's other workers. Returns the signal that stopped the run, if any."""
    with launched_group() as group:
        return follow(group, trusted)


class Leader:
    """The first worker of a run that is ready to train."""

    def __init__(self, folder: RunFolder, briefing: Briefing, group: ProcessGroup) -> None:
        self._folder, self._briefing, self._group = folder, briefing, group
        self._writer = RunWriter(folder, briefing.config, briefing.progress)
        self._stop = StopRequests(self._save_while_stuck)
        self._if_stuck: Callable[[Run], object] | None = None

    def train(
        self, observer: Observer | None = None, if_stuck: Callable[[Run], object] | None = None
    ) -> Run:
        """Train, and save the latest whole state however that ends.

        Another thread calls `if_stuck` once it has saved the run, if after a signal this one is
        still inside a kernel. A command can then exit without waiting for it.
        """
        self._if_stuck = if_stuck
        self._briefing.send(self._group)
        with self._stop:
            try:
                number = work(self._briefing, self._group, self._stop, self._writer, observer)
            except BaseException:
                with suppress(ShkobbaError):  # The first fault is the one to report.
                    self._writer.save_held(even_untrained=False)
                raise
            self._writer.save_held()
        return self.standing(number)

    def conclude(
        self,
        if_stuck: Callable[[Run], object] = lambda _: None,
        shown: AbstractContextManager[object] | None = None,
    ) -> Run:
        """Play the final duels and store their results, unless a signal comes first.

        `shown` is entered while they are played.
        """
        stop: StopRequests = StopRequests(lambda: if_stuck(self.standing(stop.number)), grace=0)
        duels = None
        if not self._stop.number:
            with stop, shown or nullcontext(), suppress(Abandoned), stop.abandonable():
                duels = dict(final_duels(self._briefing.config, self._folder.path))
        if duels is None:
            return self.standing(self._stop.number or stop.number)
        run = replace(self.standing(stop.number or None), duels=duels)
        write_results(run.folder, run.to_dict())
        return run

    def stop(self, number: int) -> None:
        """Stop after this update, as if this signal had come."""
        self._stop.number = self._stop.number or number

    def standing(self, stopped_by: int | None = None) -> Run:
        """The run as it is saved."""
        saved, figures = self._writer.saved, self._writer.figures
        seconds = saved.seconds, saved.evaluation_seconds
        return Run(self._folder.path, saved.steps, *seconds, stopped_by, figures)

    def close(self) -> None:
        self._writer.close()

    def _save_while_stuck(self) -> None:
        with suppress(ShkobbaError):  # The main thread will try again, and report it.
            self._writer.save_held()
            if self._if_stuck:
                self._if_stuck(self.standing(self._stop.number))


@contextmanager
def leading(
    config: Config,
    out: str | os.PathLike[str] | None,
    *,
    resume: bool,
    name: str,
    accept_changes: bool = False,
) -> Iterator[Leader]:
    """Check all that can be checked, start the other workers, and claim the folder."""
    path = path_of(out) if out else None
    forget_imported_code(only_if_edited=True)
    with ExitStack() as stack:
        group: ProcessGroup
        launch, call = None, _name_of_call(config, path, name)
        size = local_size = config.workers
        if launched_rank() is not None:  # They meet first, so that a refusal ends every worker.
            group = launch = stack.enter_context(launched_group())
            size, local_size = launch.size, local_place(launch)[1]
            if earlier := launch.recall(call):  # The launcher has restarted its workers.
                path, resume = Path(earlier), True
        check_fits(config, size, local_size)
        if path:
            check_available(path, resume=resume)
        precision = precision_of(config, device_for(config.device, 0))
        _check_names(config, resume)
        if local_size > (cores := len(usable_cores())):
            _log.warning(
                "%s workers on %s cores will be slower than one a core.", local_size, cores
            )
        if launch is None:
            in_main = re.findall(r"\b__main__:(\w+)", config.model_dump_json())
            group = stack.enter_context(local_group(size, follow, in_main))

        folder = stack.enter_context(claimed(path, name, resume=resume))
        start = Resumption(folder, config, accept_changes=accept_changes)
        config = start.config
        if start.checkpoint:
            spec, weights = _spec_in(start.checkpoint, config), start.checkpoint.path.read_bytes()
        else:
            network = first_network(config)
            check_fits(config, size, local_size, sum(each.numel() for each in network.parameters()))
            spec, weights = network.spec, weights_to_bytes(network)
            del network
        if launch:
            launch.remember(call, str(folder.path))
        start.begin(precision)
        briefing = Briefing(config, spec, start.progress, weights)
        yield stack.enter_context(closing(Leader(folder, briefing, group)))


def check_run(config: Config, path: Path, at_once: int, *, accept_changes: bool) -> None:
    """Raise what `train` would before it starts or resumes this run, and write nothing.

    This machine is to train `at_once` such runs. With 0, its device and memory don't matter.
    """
    check_available(path, resume=True)
    folder = RunFolder(path)
    if at_once:
        check_fits(config, config.workers, config.workers * at_once)
        device_for(config.device, 0)
    _check_names(config, not folder.is_new)
    if not Resumption(folder, config, accept_changes=accept_changes).checkpoint:
        first_network(config)


def _name_of_call(config: Config, path: Path | None, name: str) -> str:
    """An ID for this call of `train` that survives a torchrun restart."""
    return hashlib.sha256(repr((next(_calls), config, path, name)).encode()).hexdigest()


def _check_names(config: Config, resume: bool) -> None:
    """Fail on a wrong agent or import path before any work starts."""
    keys = {
        "league.opponents": [s for s in config.league.opponents if not is_past(s)],
        "evaluation.opponents": config.evaluation.opponents,
        "evaluation.final_opponents": config.evaluation.final_opponents,
    }
    for key, specs in keys.items():
        for spec in specs:
            try:
                load_agent(spec).close()
            except ShkobbaError as error:
                raise ShkobbaError(f'"{key}": {error}{_advice(key, spec, resume)}') from error
    own_reward(config)
    position_of(config)
    method_of(config)[0].check(config)


def _advice(key: str, spec: str, resume: bool) -> str:
    if "," in spec and "=" not in spec:
        return f" A list goes in brackets: [{spec}]."
    return f" If it has moved, say where to with {key}=[...]." if resume else ""


def _spec_in(checkpoint: Header, config: Config) -> NetworkSpec:
    """The checkpoint's network. The only code that it may run is what the config now names."""
    wanted = config.network
    if wanted.code == checkpoint.config.network.code:
        return load_network(checkpoint.path, trust=wanted.code or False).spec
    moved: dict[str, Any] = {"body": wanted.body, "model": wanted.model}
    return NetworkSpec(**described_network(checkpoint.fields) | moved)
