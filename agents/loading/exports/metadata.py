"""The metadata by which a `policy.onnx` describes itself. docs/onnx.md has each entry."""

import json
import operator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

import onnx
from pydantic import BaseModel, Field

from shkobba_agents.bot import Bot
from shkobba_agents.loading.exports.migrations import current_entries
from shkobba_agents.models.on_observations.onnx_file import read_model
from shkobba_agents.paths import MODEL_FILE
from shkobba_agents.payoffs import Goal
from shkobba_env.errors import ShkobbaError
from shkobba_env.outcomes import OUTCOMES
from shkobba_env.rules import OPTIONS, Rules, as_rules

FORMAT_VERSION = 4
"""Of the graph's inputs, outputs and metadata. The encoding and the features are inside it."""


_A_ROW = Field(min_length=OUTCOMES[0], max_length=OUTCOMES[0])


class NetworkNotes(BaseModel):
    """What a solver outside the graph needs to play for the same goal as the network."""

    goal: Goal
    outcomes: Annotated[list[Annotated[list[float], _A_ROW]], _A_ROW]


class Metadata(BaseModel):
    """Each field is one metadata entry of the model, as JSON."""

    versions: dict[str, int | str]
    rules: dict[str, list[int | bool]]  # the values that each may have, in the order of the input
    two_players: NetworkNotes
    four_players: NetworkNotes
    levels: dict[str, Bot]
    usual: Bot  # what plays where no level is asked for
    reads_history: bool = False  # whether it wants all the round's moves, not just this deal's
    house_rules: dict[str, int | bool] = {}  # those given to the export that are not the standard

    @classmethod
    def of(cls, model: onnx.ModelProto, name: str) -> Self:
        """That of an export of this format or an earlier one. Errors call the model `name`."""
        if (version := format_of(model) or 0) > FORMAT_VERSION:
            raise ShkobbaError(
                f"{name} has export version {version}, and this Shkobba reads up to "
                f"{FORMAT_VERSION}. Upgrade Shkobba."
            )
        try:
            metadata = cls(**current_entries(_entries(model), version))
        except (ValueError, LookupError, TypeError, AttributeError):
            metadata = None
        if metadata is None or "hard" not in metadata.levels:
            raise ShkobbaError(f"{name} is an ONNX model, but not one of Shkobba's exports.")
        if unknown := metadata.rules.keys() - {option.name for option in OPTIONS}:
            raise ShkobbaError(f'{name} knows the newer rule "{min(unknown)}". Upgrade Shkobba.')
        return metadata

    def entries(self) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in self.model_dump().items()}


def house_rules_of(export: Path) -> Rules | None:
    """Those of an export's folder or graph. Any other ONNX file has none."""
    model = read_model(export / MODEL_FILE if export.is_dir() else export)
    return as_rules(Metadata.of(model, str(export)).house_rules) if format_of(model) else None


def format_of(model: onnx.ModelProto) -> int | None:
    """The version of a model that `shkobba export` wrote, and None for any other."""
    try:
        return operator.index(_entries(model)["versions"]["export"])
    except (KeyError, TypeError):
        return None


def _entries(model: onnx.ModelProto) -> dict[str, Any]:
    """Those that are JSON. Other tools may have added their own."""
    entries = {}
    for entry in model.metadata_props:
        with suppress(ValueError, RecursionError):
            entries[entry.key] = json.loads(entry.value)
    return entries
