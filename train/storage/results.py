"""A finished run's final margins: `results.json`."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.text import decode
from shkobba_eval.duels import DuelResult
from shkobba_eval.plain_data import plain
from shkobba_train.storage.run_folder import put_aside, write_whole

RESULTS_FILE, RESULTS_VERSION = "results.json", 1

_log = logging.getLogger(__name__)


class FinalDuel(BaseModel):
    games: int
    margin: FiniteFloat
    margin_ci95: tuple[FiniteFloat, FiniteFloat]


class Results(BaseModel):
    """What is read back of the file. `steps` says which weights played."""

    version: Annotated[int, Field(le=RESULTS_VERSION)]
    steps: int
    opponents: dict[str, FinalDuel]


def results_data(
    steps: int, seconds: float, evaluation_seconds: float, duels: Mapping[str, DuelResult]
) -> dict[str, Any]:
    times = {"seconds": round(seconds, 3), "evaluation_seconds": round(evaluation_seconds, 3)}
    return {
        "version": RESULTS_VERSION,
        "steps": steps,
        **times,
        "opponents": plain(duels),
    }


def write_results(folder: Path, data: Mapping[str, Any]) -> None:
    """Replace the run's earlier results. Any other file of that name is kept under another."""
    path = folder / RESULTS_FILE
    try:
        read_results(folder)
    except ShkobbaError as error:
        _log.warning("%s It is now %s.", error, put_aside(path).name)
    write_whole(path, json.dumps(data, indent=2).encode() + b"\n")


def read_results(folder: Path) -> Results | None:
    """The results, or None if the run has not played its final duels."""
    path = folder / RESULTS_FILE
    if not path.exists():
        return None
    with attempt(f"read {path}"):
        try:
            return Results.model_validate_json(decode(path.read_bytes(), str(path)))
        except ValidationError:
            raise ShkobbaError(
                f"{path} does not hold results that this Shkobba can read."
            ) from None
