"""`train`, and all that comes before a run's first update: the checks, the workers, the folder."""

import hashlib
import logging
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import (
    ExitStack,
    closing,
    contextmanager,
    suppress,
)
from itertools import count
from pathlib import Path
from typing import Any

from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.migrations import described_network
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.machine import usable_cores
from shkobba_eval.display.progress import keep_with
from shkobba_eval.keywords import GivenRules, stated_rules
from shkobba_train.config.reading import (
    ConfigSource,
    Overrides,
    find_config,
    is_folder,
    load_config,
    override_texts,
    shipped_configs,
)
from shkobba_train.config.schema import AGENT_KEYS, Config, is_past
from shkobba_train.distributed.launcher import launched_group, launched_rank, local_place
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import local_group
from shkobba_train.methods.registry import method_of
from shkobba_train.runs.footprint import check_fits
from shkobba_train.runs.leader import Leader
from shkobba_train.runs.loop import Briefing, Observer, follow
from shkobba_train.runs.result import Run
from shkobba_train.storage.checkpoints import Header
from shkobba_train.storage.resuming import Resumption, config_to_run
from shkobba_train.storage.run_folder import (
    RUNS,
    RunFolder,
    check_available,
    claimed,
    is_run,
    latest_folder,
)
from shkobba_train.storage.sources import check_trust, code_named, sources_of
from shkobba_train.updates.arena import own_reward
from shkobba_train.updates.starting import device_for, first_network, precision_of

_log = logging.getLogger(__name__)
_calls = count()


def train(
    config: ConfigSource,
    out: str | os.PathLike[str] | None = None,
    *,
    overrides: Overrides = (),
    rules: GivenRules = None,
    players: int | None = None,
    target: int | None = None,
    keep_going: bool = False,
    resume: bool = False,
    name: str | None = None,
    observer: Observer | None = None,
    accept_changes: bool = False,
    trust: bool = False,
    quiet: bool = False,
    if_stuck: Callable[[Run], object] | None = None,
) -> Run | None:
    """Train a config, or what `load_config` makes of a name, a path and `overrides`.

    The run goes into the folder `out`, or a new one under `runs/` that is called after `name`.
    With `resume`, the run there goes on from its last checkpoint and its own config. It is refused
    if an opponent, code or data has changed since, unless `accept_changes`. Code that only a
    folder names needs `trust`. `observer(steps, figures)` is called after each update.

    Ctrl-C or SIGTERM saves the run, and then has its usual effect: Ctrl-C raises KeyboardInterrupt,
    whose `result` is the run. If your own handler returns, so does this, with `stopped_by` set.
    If a kernel keeps this thread from noticing, another saves the run and calls `if_stuck(run)`.

    Under `torchrun`, every process calls this, and all but the first get None.
    """
    options = {f"rules.{key}": it for key, it in stated_rules(rules, players, target).items()}
    options |= {"imitation.keep_going": True} if keep_going else {}
    texts = [*override_texts(options), *override_texts(overrides)]

    def read(source: ConfigSource) -> Config:
        given = load_config(source, texts)
        check_trust(source, given, texts, trust)
        return given

    if launched_rank():  # The first worker sends the config, which this host need not have.
        named = []
        with suppress(ShkobbaError):
            named = code_named(read(config))
        with launched_group() as group:
            number = follow(group, None if trust else named)
        if number:
            signal.raise_signal(number)
        return None
    source, path, name = _place_of(config, path_of(out) if out else None, name, resume)
    with (
        _prepared(read(source), path, name, resume, accept_changes, trust) as ready,
        closing(Leader(*ready, quiet, if_stuck)) as leader,
    ):
        try:
            run = leader.train(observer)
            run = run if run.stopped_by else leader.conclude()
        except BaseException as error:
            keep_with(error, leader.saved() if leader.saved().steps else None)
            raise
    try:
        if run.stopped_by:
            signal.raise_signal(run.stopped_by)
    except BaseException as error:
        keep_with(error, run)
        raise
    return run


def _place_of(
    source: ConfigSource, out: Path | None, name: str | None, resume: bool
) -> tuple[ConfigSource, Path | None, str]:
    """The config that is meant, the run's folder unless it gets a new one, and its name."""
    if resume and not out and source in tuple(shipped_configs()) and is_run(Path(str(source))):
        if other := latest_folder(str(source)):
            raise ShkobbaError(
                f'"{source}" may mean two runs. Write ./{source} or {other} in its place.'
            )
        source = Path(str(source))  # A run folder here comes before the shipped config.
    if isinstance(source, Config):
        name = name or "run"
    elif is_folder(source):
        if resume:
            out = out or path_of(source)
        name = name or path_of(source).resolve().name
    else:
        name = name or find_config(source).stem
    if resume:
        out = out or latest_folder(name) or RUNS / name
    return source, out, name


@contextmanager
def _prepared(
    given: Config, path: Path | None, name: str, resume: bool, accept_changes: bool, trust: bool
) -> Iterator[tuple[RunFolder, Briefing, ProcessGroup]]:
    """Check all that can be checked, start the other workers, and claim the folder."""
    forget_imported_code(only_if_edited=True)
    with ExitStack() as stack:
        group: ProcessGroup
        launch, call = None, _name_of_call(given, name)
        if launched_rank() is not None:  # They meet first, so that a refusal ends every worker.
            group = launch = stack.enter_context(launched_group())
            if earlier := launch.recall(call):  # The launcher has restarted its workers.
                path, resume = Path(earlier), True
        if path:
            check_available(path, resume=resume)
        config = config_to_run(given, path, trust=trust)
        size, local_size = (launch.size, local_place(launch)[1]) if launch else [config.workers] * 2
        check_fits(config, size, local_size)
        precision = precision_of(config, device_for(config.device, 0))
        _check_names(config, resume)
        if local_size > (cores := len(usable_cores())):
            _log.warning(
                "%s workers on %s cores will be slower than one a core.", local_size, cores
            )
        if launch is None:
            group = stack.enter_context(local_group(size, follow))

        folder = stack.enter_context(claimed(path, name, resume=resume))
        start = Resumption(folder, config, accept_changes=accept_changes)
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
        yield folder, Briefing(config, spec, start.progress, weights), group


def check_run(config: Config, path: Path, at_once: int, *, accept_changes: bool) -> None:
    """Raise what `train` would before it starts or resumes this run, and write nothing.

    This machine is to train `at_once` such runs. With 0, its device and memory don't matter.
    """
    check_available(path, resume=True)
    folder, config = RunFolder(path), config_to_run(config, path, trust=False)
    if at_once:
        check_fits(config, config.workers, config.workers * at_once)
        device_for(config.device, 0)
    _check_names(config, not folder.is_new)
    if not Resumption(folder, config, accept_changes=accept_changes).checkpoint:
        first_network(config)


def _name_of_call(config: Config, name: str) -> str:
    """An ID for this call of `train` that survives a torchrun restart."""
    return hashlib.sha256(repr((next(_calls), config, name)).encode()).hexdigest()


def _check_names(config: Config, resume: bool) -> None:
    """Fail on a wrong agent or import path before any work starts."""
    sources = sources_of(config)
    for key in AGENT_KEYS:
        for spec in (s for s in sources[key] if not (is_past(s) and key.startswith("league."))):
            try:
                load_agent(spec).close()
            except ShkobbaError as error:
                raise ShkobbaError(f'"{key}": {error}{_advice(key, spec, resume)}') from error
    own_reward(config)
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
