"""The first worker of a run: it shows the progress, saves the run, and plays its final duels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from shkobba_env.errors import ShkobbaError
from shkobba_env.system.signals import Abandoned, StopRequests
from shkobba_eval.display.progress import Progress
from shkobba_eval.display.terminal import console
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.evaluation.duels import final_duels, margin_tags
from shkobba_train.runs.loop import Briefing, Observer, work
from shkobba_train.runs.result import Run
from shkobba_train.storage.measurements import write_results
from shkobba_train.storage.run_folder import RunFolder
from shkobba_train.storage.writer import RunWriter


class Leader:
    """A run that is ready to train. `if_stuck` is as for `train`."""

    def __init__(
        self,
        folder: RunFolder,
        briefing: Briefing,
        group: ProcessGroup,
        quiet: bool,
        if_stuck: Callable[[Run], object] | None,
    ) -> None:
        self._folder, self._briefing, self._group = folder, briefing, group
        self._writer = RunWriter(folder, briefing.config, briefing.progress)
        self._stop = StopRequests(self._save_while_stuck)
        self._quiet, self._if_stuck = quiet, if_stuck
        steps, path = briefing.progress.steps, folder.path
        verb = f"Resuming {path} at {steps:,} moves" if steps else f"Starting {path}"
        self._shown = Progress(f"{verb} (a first run spends a while compiling)", quiet=quiet)
        self._standing: str | None = None  # in words, once an update is done

    def train(self, observer: Observer | None) -> Run:
        """Train, and save the latest whole state however that ends."""

        def observe(steps: int, figures: dict[str, float]) -> None:
            self._show(steps, figures)
            if observer:
                observer(steps, figures)

        self._briefing.send(self._group)
        with self._shown, self._stop:
            try:
                number = work(self._briefing, self._group, self._stop, self._writer, observe)
            except BaseException:
                with suppress(ShkobbaError):  # The first fault is the one to report.
                    self._writer.save_held(even_untrained=False)
                raise
            self._writer.save_held()
        return self.saved(number or self._stop.number)

    def conclude(self) -> Run:
        """Play the final duels and store their results, unless a signal comes first."""
        self._stop = stop = StopRequests(self._save_while_stuck, grace=0)
        self._shown, duels = Progress("Playing the final duels", quiet=self._quiet), None
        with stop, self._shown, suppress(Abandoned), stop.abandonable():
            duels = dict(final_duels(self._briefing.config, self._folder.path))
        if duels is None:
            return self.saved(stop.number)
        known = self._briefing.progress.digests
        fingerprints = {name: known[name].rpartition("+")[2] for name in duels if name in known}
        run = replace(self.saved(stop.number), duels=duels, fingerprints=fingerprints)
        write_results(run.folder, run.to_dict())
        return run

    def saved(self, stopped_by: int | None = None) -> Run:
        """The run as it is on disk."""
        writer, config = self._writer, self._briefing.config
        counts = writer.saved.steps, writer.saved.seconds, writer.saved.evaluation_seconds
        curves = writer.curves.until(writer.saved.steps)
        return Run(self._folder.path, config, *counts, stopped_by or None, writer.figures, curves)

    def close(self) -> None:
        self._writer.close()

    def _show(self, steps: int, figures: dict[str, float]) -> None:
        config, speed = self._briefing.config, f"{figures['charts/SPS']:,.0f} moves/s"
        if self._standing is None:
            self._standing = ""
            if not ((errors := console(stderr=True)).is_terminal or errors.is_jupyter):
                self._shown.note(f"Training at {speed}")
        if "exploitability" in figures:
            self._standing = f", exploitability {figures['exploitability']:.3f}"
        elif (tag := margin_tags(config)[-1]) in figures:
            self._standing = f", {figures[tag]:+.2f} against {tag.partition('/')[2]}"
        self._shown.update(speed + self._standing, min(steps, config.steps), config.steps)

    def _save_while_stuck(self) -> None:
        with suppress(ShkobbaError):  # The main thread will try again, and report it.
            self._writer.save_held()
            if self._if_stuck:
                self._shown.__exit__()
                self._if_stuck(self.saved(self._stop.number))
