"""What a training config may say. docs/training.md explains each key."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    create_model,
    model_validator,
)

from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.models.description import OWN_MODELS
from shkobba_agents.payoffs import Goal
from shkobba_env.inputs import parse_count
from shkobba_env.machine import usable_cores
from shkobba_env.rules import MAX_TARGET, OPTIONS, Option, Rules
from shkobba_train.migrations import current_config

CONFIG_VERSION = 4

PAST = "past"
"""As an opponent: an earlier version of the network in training."""

EQUILIBRIUM = "equilibrium"
"""The opponent in the evaluations of an endgame run."""

AGENT_KEYS = (
    "league.opponents",
    "league.partners",
    "evaluation.opponents",
    "evaluation.final_opponents",
)
BUILT_IN_NETWORK_KEYS = ("network.hidden", "network.reader", "network.features", "network.body")

_IMPORT_PATH = r"^.+:[\w.]+$"


def is_past(opponent: str) -> bool:
    return opponent.partition(":")[0] == PAST


def _no_flag(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


def _listed(value: Any) -> Any:
    """One item stands for a list of one."""
    return [value] if isinstance(value, str | int) else value


def _workers(value: Any) -> Any:
    if value != "auto":
        return parse_count(_no_flag(value))
    return len(usable_cores())


def _setting(text: str) -> str:
    if not re.fullmatch(r"\w+=[\w.-]+", text) or text.startswith("trust="):
        raise ValueError("should have settings of the agent, such as [sample=true, solver=true]")
    return text


def _method(name: str) -> str:
    if name not in METHODS and not re.match(_IMPORT_PATH, name):
        built_in = ", ".join(METHODS)
        raise ValueError(f"should be {built_in} or an import path such as my_method.py:Mine")
    return name


Whole = Annotated[int, BeforeValidator(parse_count), BeforeValidator(_no_flag)]
Count = Annotated[Whole, Field(ge=1, le=10**15)]
Pairs = Annotated[Count, Field(ge=4, multiple_of=2)]
Number = Annotated[float, BeforeValidator(_no_flag), Field(ge=0, allow_inf_nan=False)]
Share = Annotated[Number, Field(le=1)]
ImportPath = Annotated[str, Field(pattern=_IMPORT_PATH)]
Setting = Annotated[str, AfterValidator(_setting)]
Specs = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Sizes = Annotated[tuple[Annotated[Count, Field(le=4096)], ...], BeforeValidator(_listed)]
Targets = Annotated[tuple[Annotated[Count, Field(le=MAX_TARGET)], ...], BeforeValidator(_listed)]
Options = dict[str, JsonValue]
"""Keyword arguments for a user's own code."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _RulesSection(Section):
    def build(self) -> Rules:
        return Rules(**self.model_dump())


def _rule_field(option: Option) -> Any:
    def checked(value: int) -> int:
        if value not in option.values:
            raise ValueError(f"should be {option.wanted}")
        return value

    kind = bool if option.is_switch else Whole
    return Annotated[kind, AfterValidator(checked)], option.default


RulesConfig: Any = create_model(
    "RulesConfig", __base__=_RulesSection, **{each.name: _rule_field(each) for each in OPTIONS}
)


class NetworkConfig(Section):
    hidden: Annotated[Sizes, Field(min_length=1, max_length=16)] | None = None
    reader: Annotated[Sizes, Field(max_length=16)] | None = None
    features: Annotated[Whole, Field(ge=0, le=max(FEATURE_SETS))] | None = None
    body: ImportPath | None = None
    model: ImportPath | None = None
    options: Options = Field(default_factory=dict)
    averaging: Annotated[Number, Field(lt=1)] = 0.0

    @property
    def code(self) -> str | None:
        """The import path of the model or the body, if there is one."""
        return self.model or self.body

    @property
    def needs_trust(self) -> bool:
        """Whether the weights will name code that does not ship with Shkobba."""
        return self.code is not None and self.code not in OWN_MODELS


class PlayConfig(Section):
    rounds: Annotated[Count, Field(le=2**17)] = 512
    goal: Goal = "round"
    targets: Targets = ()
    other_rules: Share = 0.0
    no_history: Share = 0.0
    solver: bool = False
    reward: ImportPath | None = None
    position: str | None = None


class LeagueConfig(Section):
    share: Share = 0.0
    opponents: Annotated[Specs, Field(min_length=1)] = (PAST,)
    as_partner: Share = 0.0
    partners: Specs = ()
    partner_share: Share = 0.0
    in_playouts: bool = False
    past_every: Count = 2_000_000
    past_kept: Annotated[Count, Field(le=256)] = 8


class Optimisation(Section):
    """The settings that every method has. A built-in one has a subclass, as a config's section."""

    learning_rate: Annotated[Number, Field(gt=0)] = 2e-3
    final_learning_rate: Number = 1e-4
    value_weight: Number = 0.5
    max_gradient_norm: Annotated[Number, Field(gt=0)] = 1.0


class PpoConfig(Optimisation):
    advantages: Literal["gae", "playouts", "sampled_playouts"] = "playouts"
    gae_lambda: Share = 0.7
    clip: Annotated[Share, Field(gt=0)] = 0.2
    entropy: Number = 0.03
    final_entropy: Number = 0.006
    proximal: Number = 0.0
    magnet: Number = 0.0
    magnet_rate: Share = 0.05
    epochs: Annotated[Count, Field(le=100)] = 1
    minibatches: Annotated[Count, Field(le=4096)] = 8


class SearchConfig(Optimisation):
    simulations: Annotated[Count, Field(ge=2, le=100_000)] = 48
    anchor: Annotated[Number, Field(ge=0.001)] = 0.1
    buffer: Annotated[Count, Field(le=10_000_000)] = 50_000
    batch: Annotated[Count, Field(le=2**20)] = 1024
    batches: Annotated[Count, Field(le=100_000)] = 32


class ImitationConfig(Optimisation):
    value_weight: Number = 0.1
    records: Specs = ()
    players: Specs = ()
    keep_going: bool = False
    held_out: Annotated[Number, Field(le=0.5)] = 0.05
    buffer: Annotated[Count, Field(le=10**9)] = 1_000_000
    batch: Annotated[Count, Field(ge=2, le=2**20)] = 512
    batches: Annotated[Count, Field(le=100_000)] = 32


class EvaluationConfig(Section):
    settings: Annotated[tuple[Setting, ...], BeforeValidator(_listed)] = ()
    opponents: Specs = ("greedy", "counter")
    rounds: Pairs = 1000
    every: Count | None = None
    final_opponents: Specs = ("random", "greedy", "counter")
    final_rounds: Pairs = 20_000


class CheckpointConfig(Section):
    seconds: Number = 60.0
    kept: Annotated[Count, Field(le=10_000)] = 3
    every: Count | None = None


@dataclass(frozen=True)
class Origin:
    """How a config was given. Configs that differ only in this are equal."""

    name: str | None = field(default=None, compare=False)
    """That of the shipped config or the file."""
    left_out: Mapping[str, Any] | None = field(default=None, compare=False)
    """The settings that came from a default or a shipped config, and not from the user."""


class Config(Section):
    version: Annotated[Whole, Field(ge=1, le=CONFIG_VERSION)] = CONFIG_VERSION
    method: Annotated[str, AfterValidator(_method)] = "ppo"
    options: Options = Field(default_factory=dict)
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] = 0
    rules: RulesConfig = RulesConfig()
    steps: Count = 5_000_000
    workers: Annotated[int, BeforeValidator(_workers), Field(ge=1, le=1024)] = 1
    device: Literal["auto", "cpu", "cuda", "mps"] = "cpu"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    optimiser: Literal["soap", "adam"] = "soap"
    init: str | None = None
    network: NetworkConfig = NetworkConfig()
    play: PlayConfig = PlayConfig()
    league: LeagueConfig = LeagueConfig()
    ppo: PpoConfig = PpoConfig()
    search: SearchConfig = SearchConfig()
    imitation: ImitationConfig = ImitationConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    checkpoints: CheckpointConfig = CheckpointConfig()
    copies: Options = Field(default_factory=dict)
    _origin: Origin = Origin()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, settings: Any) -> Any:
        if not isinstance(settings, dict):
            return settings
        settings = current_config(settings)
        with suppress(LookupError, TypeError, AttributeError):
            if settings["play"]["reward"]:  # Playouts know only the points.
                settings.setdefault("ppo", {}).setdefault("advantages", "gae")
        return settings

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        play = self.play
        plays_out = self.method == "ppo" and self.ppo.advantages != "gae"
        if play.reward and (play.solver or plays_out or self.method == "search"):
            raise ValueError(
                '"play.reward" needs method: ppo, ppo.advantages: gae and play.solver: false, '
                "since searches and playouts value rounds by their points"
            )
        if play.targets and play.goal != "match":
            raise ValueError('"play.targets" needs play.goal: match')
        for name in ("as_partner", "partners"):
            if getattr(self.league, name) and self.rules.players != 4:
                raise ValueError(f'"league.{name}" needs four players')
        if bool(self.league.partners) != bool(self.league.partner_share):
            raise ValueError('"league.partners" and "league.partner_share" need each other')
        for key, is_set in {
            "play.goal": play.goal != "round",
            "play.other_rules": play.other_rules,
            "play.solver": play.solver,
            "play.reward": play.reward,
            "evaluation.opponents": self.evaluation.opponents,
            "evaluation.final_opponents": self.evaluation.final_opponents,
        }.items():
            if is_set and play.position:
                raise ValueError(f'"{key}" needs whole rounds, and "play.position" plays one deal')
        return self

    @model_validator(mode="after")
    def _network_honours_its_keys(self) -> Self:
        network = self.network
        if network.options and not network.model:
            raise ValueError('"network.options" needs a network.model to take them')
        for key in BUILT_IN_NETWORK_KEYS if network.model else ():
            if getattr(network, key.removeprefix("network.")):
                raise ValueError(
                    f'"{key}" is for the built-in network, and a network.model is built '
                    "from its network.options alone. Leave it out"
                )
        if network.code and self.precision == "bfloat16":
            raise ValueError('"precision" cannot be bfloat16: your own layers train in float32')
        return self

    @model_validator(mode="after")
    def _method_honours_its_keys(self) -> Self:
        if self.options and self.method in METHODS:
            raise ValueError(
                f'"options" is for a method of your own. The settings of {self.method} go under '
                f'"{self.method}", and those of a model under "network.options"'
            )
        if self.imitation.records and self.method != "imitation":
            raise ValueError('"imitation.records" needs method: imitation')
        return self

    @property
    def origin(self) -> Origin:
        return self._origin

    def given(self) -> set[str]:
        """The keys of the settings that the user chose, in a file, an override or a copy."""
        left_out = Config().settings() if self._origin.left_out is None else self._origin.left_out
        return {key for key, value in self.settings().items() if left_out.get(key, ...) != value}

    def without_copies(self) -> Self:
        return self.model_copy(update={"copies": {}})

    @property
    def method_settings(self) -> dict[str, Any]:
        """What the method is given. One of the user's own has PPO's values of the shared ones."""
        if self.method in METHODS:
            return dict(getattr(self, self.method))
        shared = self.ppo if self.version >= 4 else Optimisation()
        return {name: getattr(shared, name) for name in Optimisation.model_fields} | self.options

    def settings(self) -> dict[str, Any]:
        """Every value by its dotted key. A free-form mapping is one value."""
        return dict(_leaves(self.model_dump(mode="json"), within=SECTIONS))

    def flattened(self) -> dict[str, Any]:
        """The same down to each entry of a free-form mapping, and without the copies."""
        return dict(_leaves(self.model_dump(mode="json", exclude={"copies"})))

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], origin: Origin) -> Self:
        nested: dict[str, Any] = {}
        for key, value in settings.items():
            section, _, name = key.rpartition(".")
            (nested.setdefault(section, {}) if section else nested)[name] = value
        config = cls.model_validate(nested)
        config._origin = origin
        return config


SECTIONS = {
    name: each.default
    for name, each in Config.model_fields.items()
    if isinstance(each.default, Section)
}
METHODS = {name: each for name, each in SECTIONS.items() if isinstance(each, Optimisation)}
"""The built-in methods, each with its section of the config."""


def _leaves(
    mapping: dict[str, Any], prefix: str = "", within: Container[str] | None = None
) -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if isinstance(value, dict) and (within is None or prefix + key in within):
            yield from _leaves(value, f"{prefix}{key}.", within)
        else:
            yield prefix + key, value
