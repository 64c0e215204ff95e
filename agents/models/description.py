"""What a weights file says about its network, besides the weights."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_serializer

from shkobba_agents import features
from shkobba_agents.payoffs import Goal
from shkobba_env.engine.records import Floats

OWN_MODELS = ("shkobba_agents.models.on_observations.card_scorer:CardScorer",)
"""The import paths of the models on observations that ship with Shkobba. They need no trust."""

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Field(max_length=32)]

VALUE_TEMPERATURE = 0.01
"""The points that are worth one logit, for a network that plays by its values."""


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
    by_values: bool = False  # Training taught it values and no policy, so it plays by those.

    @property
    def code(self) -> str | None:
        """The import path of the code that building this network would run, if there is any."""
        return self.model or self.body

    def judgement(self, logits: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The logits that it plays by, and its values, from the network's outputs."""
        return (values / VALUE_TEMPERATURE if self.by_values else logits), values

    @model_serializer(mode="wrap")
    def _stored(self, dump: Any) -> Any:
        """Without `by_values`, a weights file is one that every release reads."""
        return {key: value for key, value in dump(self).items() if key != "by_values" or value}
