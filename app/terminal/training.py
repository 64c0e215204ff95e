"""A training run in the terminal: its progress, and how its agent fares at the end."""

import os
import select
import signal
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from shkobba_app.terminal.console import console, pasteable, printable, table
from shkobba_app.terminal.progress import Progress
from shkobba_app.terminal.streams import tell
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.output import prints_to_stderr
from shkobba_eval.reports.wording import cells
from shkobba_train.config.schema import Config
from shkobba_train.distributed.launcher import launched_rank
from shkobba_train.distributed.process_group import WorkerLostError
from shkobba_train.evaluation.agent import spec_of
from shkobba_train.evaluation.duels import margin_tags
from shkobba_train.run import Run, follow_launch, leading
from shkobba_train.storage.run_folder import unmistakable
from shkobba_train.storage.sources import code_named


def follow_if_launched(own_config: Callable[[], Config] = Config, *, trust: bool = False) -> None:
    """Work and exit, if this is one of a launcher's other workers.

    The first worker sends it the config, so its own host needs neither that nor the run folder.
    But without `trust`, it runs only the code that its own command's config names too.
    """
    if launched_rank():
        named = []
        with suppress(ShkobbaError):
            named = code_named(own_config())
        with _reporting_lost_workers([]):
            stopped_by = follow_launch(None if trust else named)
        sys.exit(128 + stopped_by if stopped_by else 0)


def train_in_view(
    config: Config, out: Path | None, name: str, *, resume: bool, accept_changes: bool
) -> Run:
    """Train and play the final duels, in view. Exits if the run is stopped or loses a worker."""
    tag, margin, is_first, saved = margin_tags(config)[-1], "", True, list[str]()

    def observe(steps: int, figures: dict[str, float]) -> None:
        nonlocal margin, is_first
        if tag in figures:
            margin = f", {figures[tag]:+.2f} against {tag.partition('/')[2]}"
        if "exploitability" in figures:
            margin = f", exploitability {figures['exploitability']:.3f}"
        text = f"{figures['charts/SPS']:,.0f} moves/s{margin}"
        shown.update(text, min(steps, config.steps), config.steps)
        if is_first and not console(stderr=True).is_terminal:
            tell(f"Training at {text}")
        is_first = False
        if _has_lost_its_reader():
            leader.stop(signal.SIGPIPE)

    def exit_at_once(run: Run) -> None:
        _exit_at_once(shown, _stopped(config, run), run.stopped_by or 0)

    with (
        prints_to_stderr(),
        _reporting_lost_workers(saved),
        leading(config, out, resume=resume, name=name, accept_changes=accept_changes) as leader,
    ):
        # Its thread starts only now, because the workers can be forked only while there is none.
        with Progress(_opening(leader.standing())) as shown:
            try:
                run = leader.train(observe, exit_at_once)
            finally:
                if (standing := leader.standing()).steps:
                    resuming = _resuming(config, standing)
                    saved.append(f"Saved at {standing.steps:,} moves. To go on: {resuming}")
        if not run.stopped_by:
            shown = Progress("Playing the final duels")
            run = leader.conclude(exit_at_once, shown)
    if run.stopped_by:
        tell(_stopped(config, run))
        sys.exit(128 + run.stopped_by)
    return run


def print_standing(config: Config, run: Run) -> None:
    out = console()
    out.print(f"Trained on {run.steps:,} moves in {run.seconds:,.0f} s.")
    if "held_out/agreement" in run.figures:
        share, choices = run.figures["held_out/agreement"], run.figures["held_out/choices"]
        out.print(f"Plays the recorded move in {share:.1%} of {choices:,.0f} choices held out.")
    if "exploitability" in run.figures:
        out.print(f"A best response wins {run.figures['exploitability']:.4f} points in this deal.")
    rows = table("Against", "Margin a round", "95% interval", "Rounds won", "95% interval")
    for opponent, result in run.duels.items():
        rows.add_row(printable(opponent), *cells(result.margin), *cells(result.win_rate, ".1%"))
    if run.duels:
        out.print(rows)
        rounds = config.evaluation.final_rounds
        out.print(f"{rounds:,} duplicate rounds each, on new shuffles. A draw is half a win.")
    print(f"The agent:  {pasteable(spec_of(config, run.folder))}")
    print(f"Its curves: {pasteable('tensorboard', '--logdir', unmistakable(run.folder))}")


def _opening(run: Run) -> str:
    verb = (
        f"Resuming {run.folder} at {run.steps:,} moves" if run.steps else f"Starting {run.folder}"
    )
    return f"{verb} (a first run spends a while compiling)"


def _resuming(config: Config, run: Run) -> str:
    trust = ["--trust"] if code_named(config) else []
    return pasteable("shkobba", "train", unmistakable(run.folder), "--resume", *trust)


def _stopped(config: Config, run: Run) -> str:
    resuming = _resuming(config, run)
    if run.steps >= config.steps:
        return f"Stopped before the final margins. The run is saved. To get them: {resuming}"
    launch = "" if launched_rank() is None else "Give the launcher these arguments on every host. "
    return f"Stopped and saved at {run.steps:,} moves. {launch}To go on: {resuming}"


@contextmanager
def _reporting_lost_workers(advice: list[str]) -> Iterator[None]:
    try:
        yield
    except WorkerLostError as error:
        tell(" ".join([f"Error: {error}", *advice]))
        sys.exit(1)


def _exit_at_once(shown: Progress, message: str, number: int) -> NoReturn:
    """Exit from another thread, since the main one is inside a kernel."""
    try:
        shown.__exit__()
        tell(message)
    finally:
        os._exit(128 + number)


def _has_lost_its_reader() -> bool:
    """Whether standard error is a pipe that nobody reads any more, as after `| head`."""
    with suppress(OSError, AttributeError):  # It is no file, or this is Windows.
        if stat.S_ISFIFO(os.fstat(sys.stderr.fileno()).st_mode):
            poll = select.poll()
            poll.register(sys.stderr, select.POLLERR)
            return bool(poll.poll(0))
    return False
