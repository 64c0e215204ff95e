"""A run's folder: claimed by one process at a time, and never left with half a file.

A folder is a run only by what we have written in it, and we delete only files of our own.
"""

import json
import logging
import os
import platform
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from difflib import get_close_matches
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from shkobba_agents.models.weights import VERSIONS
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.files import discard, is_draft, newest, replace_file
from shkobba_env.system.locks import LOCK_FILES, LostFolderError, check_held, locked
from shkobba_env.system.shell import quoted
from shkobba_train.config.reading import CONFIG_FILE, config_to_yaml, load_config
from shkobba_train.config.schema import Config
from shkobba_train.migrations import has_versions_file

RUNS = Path("runs")
MARK_FILE, VERSIONS_FILE = "shkobba-run.json", "versions.json"
CHECKPOINTS, SNAPSHOTS, BEST_FILE = "checkpoints", "snapshots", "best.safetensors"
LOG_PREFIX = "events.out.tfevents."
MARK_VERSION = 1

_NUMBERED = re.compile(r"step-[0-9]{15,}\.safetensors")
_LOG = rf"{re.escape(LOG_PREFIX)}[0-9]{{19}}"
_PACKAGES = ("shkobba", "numba", "numpy", "torch")

_log = logging.getLogger(__name__)


class Mark(BaseModel):
    """The file that makes a folder a run."""

    version: int
    saved: bool = False
    """Whether the run has ever had a checkpoint. Until then it may begin again."""
    logs: list[Annotated[str, Field(pattern=f"^{_LOG}$")]] = []
    """The event files that the run has written."""
    digests: dict[str, str] = {}
    """As in its checkpoints, which a comparison may have to do without."""
    precision: str | None = None
    """What it has trained in, whatever `auto` chose."""
    recipe: str | None = None
    """The name of the shipped config or the file that it began from, if that is known."""

    def is_of(self, config: Config) -> bool:
        """Whether this may be the run's own config given again, and not another."""
        return self.recipe is None or config.origin.name in (None, self.recipe)


class RunFolder:
    """A folder that this process has claimed. `is_new` says that it held no run."""

    def __init__(self, path: Path) -> None:
        mark = _mark_of(path)
        self.path, self.is_new = path, mark is None
        self.mark = mark or Mark(version=MARK_VERSION)

    def stored_config(self) -> Config | None:
        """The config as it stands in the folder, unless it has been deleted or spoilt."""
        with suppress(ShkobbaError):
            return load_config(self.path / CONFIG_FILE)
        return None

    def begin(self, config: Config) -> None:
        """Write the mark, the resolved config, and the versions that the run goes on with."""
        versions = {
            "formats": VERSIONS,
            "python": platform.python_version(),
            "platform": platform.platform(),
            "packages": {package: version(package) for package in _PACKAGES},
        }
        if self.is_new:
            self.mark.recipe = config.origin.name
        self.write_mark()
        if self.stored_config() != config:  # Otherwise the user's comments stay.
            write_whole(self.path / CONFIG_FILE, config_to_yaml(config).encode())
        write_whole(self.path / VERSIONS_FILE, json.dumps(versions, indent=2).encode() + b"\n")
        with writing(self.path):
            for room in (".", CHECKPOINTS, SNAPSHOTS):
                for leftover in filter(is_draft, self.path.glob(f"{room}/*")):
                    discard(leftover)

    def write_mark(self) -> None:
        write_whole(self.path / MARK_FILE, self.mark.model_dump_json(indent=2).encode() + b"\n")


def check_available(path: Path, *, resume: bool) -> None:
    """Refuse a folder that is neither new, nor empty, nor a run that is to be resumed."""
    with attempt(f"read {path}"):
        if path.exists() and not path.is_dir():
            raise ShkobbaError(f"{path} is a file. Give `out` a folder.")
        if not path.exists() or not _holds_anything(path):
            return
        if not is_run(path):
            raise ShkobbaError(
                f"{path} holds other files, and is not a run. Give `out` a new or empty folder."
            )
    if not resume:
        raise ShkobbaError(
            f"{path} already holds a run. Add `resume=True` to go on with it, "
            "or give `out` another folder."
        )


@contextmanager
def claimed(path: Path | None, name: str, *, resume: bool) -> Iterator[RunFolder]:
    """Hold a folder for this run. Without a path, it is one under `runs/` that is called `name`.

    A new run that fails before it has anything to save is taken away again, so that the same
    command works once the mistake is mended.
    """
    made = [
        each for each in ((path, *path.parents) if path else [RUNS]) if not os.path.lexists(each)
    ]
    if path is None:
        made.insert(0, path := _new_folder(name))
    check_available(path, resume=resume)
    lock, folder = ExitStack(), None
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        lock.enter_context(locked(path, f"another process is training in {path}."))
    try:
        check_available(path, resume=resume)  # Another process may have had it in between.
        folder = RunFolder(path)
        if folder.is_new and resume:
            _log.warning(
                "There is no run to resume in %s, so a new one starts.%s", path, _hint(path)
            )
        yield folder
    except LostFolderError:
        raise
    except Exception:
        if folder and folder.is_new and not (path / CHECKPOINTS).exists():
            with suppress(OSError):
                for snapshot in numbered_checkpoints(path, SNAPSHOTS):
                    snapshot.unlink()
                (path / SNAPSHOTS).rmdir()
            with suppress(OSError):
                for file in (*folder.mark.logs, VERSIONS_FILE, CONFIG_FILE, MARK_FILE, *LOCK_FILES):
                    (path / file).unlink(missing_ok=True)
                for each in made:
                    each.rmdir()
        raise
    finally:
        lock.close()


def latest_folder(name: str) -> Path | None:
    """The last of `runs/NAME`, `runs/NAME-2` and so on that holds a run."""
    return next((path for _, path in _numbered_folders(name) if is_run(path)), None)


def _new_folder(name: str) -> Path:
    number = 1 + max((number for number, _ in _numbered_folders(name)), default=0)
    while True:
        path = RUNS / (name if number == 1 else f"{name}-{number}")
        with writing(path):
            RUNS.mkdir(exist_ok=True)
            with suppress(FileExistsError):  # Another run has just taken it.
                path.mkdir()
                return path
        number += 1


def _numbered_folders(name: str) -> list[tuple[int, Path]]:
    pattern = re.compile(re.escape(name) + r"(?:-([0-9]{1,6}))?")
    matches = filter(None, (pattern.fullmatch(path.name) for path in RUNS.glob("*")))
    return sorted(((int(match[1] or 1), RUNS / match[0]) for match in matches), reverse=True)


def is_run(path: Path) -> bool:
    return _mark_of(path) is not None


def numbered_name(step: int) -> str:
    return f"step-{step:015}.safetensors"


def step_of(numbered: Path) -> int:
    return int(numbered.stem.removeprefix("step-"))


def numbered_checkpoints(path: Path, room: str = CHECKPOINTS) -> list[Path]:
    """The run's checkpoints or snapshots, newest first. A copy under another name is the user's."""
    files = path.glob(f"{room}/step-*")
    return sorted((each for each in files if _NUMBERED.fullmatch(each.name)), reverse=True)


def writing(path: Path) -> AbstractContextManager[None]:
    """Turn a full disk, and the like, into a clear error."""
    check_held(path)
    advice = "What was saved before is whole; put that right and go on with `resume=True`."
    return attempt(f"write {path}", advice)


def write_whole(path: Path, data: bytes) -> None:
    with writing(path):
        replace_file(path, data)


def unused(path: Path) -> Path:
    """The path, or else the first of `NAME-2.EXT`, `NAME-3.EXT` and so on that is free."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in names if not each.exists()) if path.exists() else path


def put_aside(path: Path) -> Path:
    """Rename a file that is not ours, and has a name that we need."""
    with writing(path):
        return path.replace(unused(path))


def unmistakable(path: Path) -> str:
    """A path as text that can't pass for an option, a level, a shipped config or YAML."""
    is_clear = path.is_absolute() or (
        len(path.parts) > 1 and re.fullmatch(r"[\w.]+", path.parts[0])
    )
    return str(path) if is_clear or not path.parts else f"{os.curdir}{os.sep}{path}"


def as_init(path: Path) -> str:
    """The override that starts a new run from these weights, ready to be pasted into a shell."""
    return f"init={quoted(unmistakable(path).replace(os.sep, '/'))}"


def _holds_anything(path: Path) -> bool:
    """Apart from what a run leaves if it is killed while it claims the folder."""
    return any(not is_draft(each) and each.name not in LOCK_FILES for each in path.iterdir())


def _mark_of(path: Path) -> Mark | None:
    """A run's mark. If the file is missing, it is made from the run's other files."""
    with suppress(OSError, ValidationError):
        mark = Mark.model_validate_json(newest(path / MARK_FILE).read_bytes())
        if mark.version > MARK_VERSION:
            raise ShkobbaError(f"{path} is a run of a later version of Shkobba. Upgrade Shkobba.")
        return mark
    if not has_versions_file(path) and not numbered_checkpoints(path):
        return None
    saved = (path / CHECKPOINTS).exists() or (path / WEIGHTS_FILE).exists()
    logs = sorted(each.name for each in path.iterdir() if re.fullmatch(_LOG, each.name))
    return Mark(version=MARK_VERSION, saved=saved, logs=logs)


def _hint(path: Path) -> str:
    """The run that was probably meant: one of nearly this name, beside it or in `runs/`."""
    others = {each.name: each for folder in (RUNS, path.parent) for each in folder.glob("*")}
    nearest = (others[name] for name in get_close_matches(path.name, others, n=5))
    return next((f" Did you mean {each}?" for each in nearest if is_run(each)), "")
