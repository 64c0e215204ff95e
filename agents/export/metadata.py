"""The metadata by which a `policy.onnx` describes itself. docs/onnx.md has each entry."""

import json
import operator
from contextlib import suppress
from typing import Any, Self

import numpy as np
import onnx
from pydantic import BaseModel, field_validator

from shkobba_agents.bot import Bot
from shkobba_agents.export.migrations import current_entries
from shkobba_agents.payoffs import OUTCOMES, Goal
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS

FORMAT_VERSION = 3
"""Of the graph's inputs, outputs and metadata. The encoding and the features are inside it."""


class NetworkNotes(BaseModel):
    """What a solver outside the graph needs to play for the same goal as the network."""

    goal: Goal
    outcomes: list[list[float]]

    @field_validator("outcomes")
    @classmethod
    def _fit_a_payoff_table(cls, outcomes: list[list[float]]) -> list[list[float]]:
        if np.shape(outcomes) != OUTCOMES:
            raise ValueError("wrong shape")
        return outcomes


class Metadata(BaseModel):
    """Each field is one metadata entry of the model, as JSON."""

    versions: dict[str, int | str]
    rules: dict[str, list[int | bool]]  # the values that each may have, in the order of the input
    two_players: NetworkNotes
    four_players: NetworkNotes
    levels: dict[str, Bot]
    reads_history: bool = False  # whether it wants all the round's moves, not just this deal's

    @field_validator("levels")
    @classmethod
    def _have_hard(cls, levels: dict[str, Bot]) -> dict[str, Bot]:
        if "hard" not in levels:
            raise ValueError("no hard")
        return levels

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
        except (ValueError, LookupError, TypeError):
            raise ShkobbaError(
                f"{name} is an ONNX model, but not one of Shkobba's exports."
            ) from None
        if unknown := metadata.rules.keys() - {option.name for option in OPTIONS}:
            raise ShkobbaError(f'{name} knows the newer rule "{min(unknown)}". Upgrade Shkobba.')
        return metadata

    def network(self, players: int) -> NetworkNotes:
        return self.four_players if players == 4 else self.two_players

    def entries(self) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in self.model_dump().items()}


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
