"""A training run in the terminal: its progress, and how its agent fares at the end."""

import sys
import time
from pathlib import Path

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from shkobba_app.terminal.console import console, printable, table
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import WorkerLostError
from shkobba_train.distributed.workers import launched_rank
from shkobba_train.evaluation.final import final_duels, spec_of
from shkobba_train.evaluation.monitor import margin_tags
from shkobba_train.run import Run, train

_LINE_SECONDS = 10
"""How often progress is printed where there is no terminal to draw a bar on."""


def train_in_view(config: Config, out: Path | None, name: str, *, resume: bool) -> Run | None:
    """Train with a progress bar. Exits if the run is stopped or loses a worker."""
    try:
        with _ProgressBar(config) as bar:
            run = train(config, out, resume=resume, name=name, observer=bar.show)
    except WorkerLostError as error:
        sys.exit(f"Error: {error}")
    if run and run.stopped_by:
        console(stderr=True).print(
            printable(
                f"Stopped and saved at {run.steps:,} moves. "
                f"To go on: shkobba train {run.folder} --resume"
            ),
            soft_wrap=True,
        )
        sys.exit(128 + run.stopped_by)
    return run


def print_standing(config: Config, run: Run) -> None:
    out = console()
    out.print(f"Trained on {run.steps:,} moves in {run.seconds:,.0f} s.")
    rows = table("Against", "Margin a round", "95% interval", "Rounds won", "95% interval")
    for opponent, result in final_duels(config, run.folder):
        margin, wins = result.margin, result.win_rate
        rows.add_row(
            printable(opponent),
            f"{margin.mean:+.3f}",
            f"{margin.low:+.3f} to {margin.high:+.3f}",
            f"{wins.mean:.1%}",
            f"{wins.low:.1%} to {wins.high:.1%}",
        )
    if rows.rows:
        out.print(rows)
        rounds = config.evaluation.final_rounds
        out.print(f"{rounds:,} duplicate rounds each, on new deals. A draw is half a win.")
    out.print(printable(f"The agent:  {spec_of(config, run.folder)}"), soft_wrap=True)
    out.print(printable(f"Its curves: tensorboard --logdir {run.folder}"), soft_wrap=True)


class _ProgressBar(Progress):
    def __init__(self, config: Config) -> None:
        errors = console(stderr=True)
        super().__init__(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TimeRemainingColumn(elapsed_when_finished=True),
            TextColumn("{task.description}", markup=False),
            console=errors,
            refresh_per_second=2,
            disable=not errors.is_terminal or bool(launched_rank()),
        )
        self._steps, self._tag = config.steps, margin_tags(config)[-1]
        self._task = self.add_task("starting (the first run compiles)", total=config.steps)
        self._margin, self._printed_at = "", 0.0

    def show(self, steps: int, figures: dict[str, float]) -> None:
        if self._tag in figures:
            opponent = printable(self._tag.partition("/")[2])
            self._margin = f", {figures[self._tag]:+.2f} against {opponent}"
        text = f"{figures['charts/SPS']:,.0f} moves/s{self._margin}"
        self.update(self._task, completed=steps, description=text)
        if self.disable and time.monotonic() - self._printed_at >= _LINE_SECONDS:
            self.console.print(f"{min(1, steps / self._steps):4.0%}  {text}", soft_wrap=True)
            self._printed_at = time.monotonic()
