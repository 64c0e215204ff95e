"""What a weights file says about its network, besides the weights."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from shkobba_agents import features
from shkobba_agents.payoffs import Goal

OWN_MODELS = ("shkobba_agents.models.on_observations.card_scorer:CardScorer",)
"""The import paths of the models on observations that ship with Shkobba. They need no trust."""

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Field(max_length=32)]


class NetworkSpec(BaseModel):
    """All that it takes to rebuild a network."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    hidden: Widths = ()
    reader: Widths = ()  # the layers that read the other hands, if there are any
    players: Literal[2, 4] = 2
    goal: Goal = "round"
    body: str | None = None  # the import path of a researcher's own layers over the features
    features: int = Field(default_factory=lambda: features.FEATURES_VERSION)
    model: str | None = None  # the import path of a model on observations, in place of all that
    options: dict[str, Any] = {}  # that model's keyword arguments

    @property
    def code(self) -> str | None:
        """The import path of the code that building this network would run, if there is any."""
        return self.model or self.body
