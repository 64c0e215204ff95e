"""A run's TensorBoard log.

It is written without a background thread, so that a checkpoint can note exactly where it stood.
A resumed run cuts it back to there, and no step appears twice. `SummaryWriter` would leave those
steps in the files, and meets a full disk with a traceback from its thread. So this uses
TensorBoard's internals, and pyproject.toml allows only the releases that have been tried.
"""

import os
import textwrap
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from shkobba_env.system.files import discard
from shkobba_train.config.reading import config_to_yaml
from shkobba_train.config.schema import Config
from shkobba_train.storage.run_folder import LOG_PREFIX, RunFolder, writing


class EventLog:
    def __init__(self, folder: RunFolder, kept_sizes: Mapping[str, int], step: int) -> None:
        """Cut the run's earlier event files back to these sizes, and begin a new one at `step`."""
        self._path = folder.path / f"{LOG_PREFIX}{time.time_ns()}"
        self._earlier: dict[str, int] = {}
        with writing(self._path):
            for path in (folder.path / name for name in folder.mark.logs):
                if path.name in kept_sizes and path.exists():
                    self._earlier[path.name] = min(kept_sizes[path.name], path.stat().st_size)
                    with suppress(PermissionError):  # Another program has it open.
                        os.truncate(path, self._earlier[path.name])
                else:
                    discard(path)
            folder.mark.logs = [*self._earlier, self._path.name]
            folder.write_mark()
            self._file = self._path.open("wb")
        self._records = RecordWriter(self._file)
        self._write(0, file_version="brain.Event:2")
        # Tells a TensorBoard that is already running to drop what it has read past this step.
        self._write(step + 1, session_log=SessionLog(status=SessionLog.START))

    def describe(self, config: Config, metrics: list[str], step: int) -> None:
        """The config, as text and as hyperparameters."""
        self._write(
            step, summary=summary.text("config", textwrap.indent(config_to_yaml(config), "    "))
        )
        settings = {
            key: value if isinstance(value, int | float) else str(value)
            for key, value in config.flattened().items()
        }
        experiment, start, _ = summary.hparams(settings, dict.fromkeys(metrics, 0))
        self._write(step, summary=experiment)
        self._write(step, summary=start)

    def add(self, figures: Mapping[str, float], step: int) -> None:
        values = [{"tag": tag, "simple_value": value} for tag, value in figures.items()]
        self._write(step, summary={"value": values})

    def sizes(self) -> dict[str, int]:
        return self._earlier | {self._path.name: self._file.tell()}

    def close(self) -> None:
        with suppress(OSError):  # Every write has been flushed, or has already raised.
            self._records.close()

    def _write(self, step: int, **content: Any) -> None:
        with writing(self._path):
            self._records.write(
                Event(wall_time=time.time(), step=step, **content).SerializeToString()
            )
            self._records.flush()
