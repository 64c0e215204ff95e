"""An export or another ONNX file as an agent. It needs onnxruntime, but not torch."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray

from shkobba_agents.bot import SETTINGS, Bot, BotAgent, Networks
from shkobba_agents.candidates import Candidates
from shkobba_agents.features.reading import READING
from shkobba_agents.loading.exports.facts import Facts, GraphOutputs, Views, facts_of, moves_of
from shkobba_agents.loading.exports.metadata import Metadata, format_of
from shkobba_agents.loading.levels import network_agent
from shkobba_agents.models.model import Model
from shkobba_agents.models.on_observations.onnx_file import OnnxModel, Session, read_model
from shkobba_agents.models.weights import load_model
from shkobba_agents.paths import MODEL_FILE
from shkobba_agents.payoffs import Goal, MatchOdds
from shkobba_agents.settings import Settings, parse_settings
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS, as_rules

_IGNORED_RULES = ("cut", "queen_is_eight")
"""A round without a cut is like one whose cut is unknown, and a graph's cards are numbers."""


class Runtime:
    """An export's graph. Error messages call it `name`.

    One of version 1 takes only the first five rules, and has no output `hand_factors`.
    """

    def __init__(self, model: onnx.ModelProto, metadata: Metadata, name: str = MODEL_FILE) -> None:
        self.name, self.metadata, self._session = name, metadata, Session(model, name)
        self._outputs = GraphOutputs._fields[: -1 if metadata.versions["export"] == 1 else None]

    def run(self, views: Views) -> GraphOutputs[NDArray[Any]]:
        facts = facts_of(views, whole_round=self.metadata.reads_history)
        known = len(self.metadata.rules)
        for option, column in zip(OPTIONS[known:], facts.rules.T[known:], strict=True):
            if option.name not in _IGNORED_RULES and (column != option.default).any():
                raise ShkobbaError(
                    f'{self.name} was exported before Shkobba had the rule "{option.name}", and '
                    "cannot play by it. Export its network again, with `shkobba export`."
                )
        return self.run_facts(facts._replace(rules=facts.rules[:, :known].copy()))

    def run_facts(self, facts: Facts[NDArray[np.int32]]) -> GraphOutputs[NDArray[Any]]:
        outputs = self._session.run(facts._asdict(), self._outputs)
        if len(outputs) < len(GraphOutputs._fields):
            outputs = [*outputs, np.ones((len(facts.turn), *READING), dtype=np.float32)]
        return GraphOutputs(*outputs)


NETWORK_FILES = {players: f"networks/{players}-players.safetensors" for players in (2, 4)}
"""In an export's folder: the networks of `createBot`, as Python reads them."""

_FIXED_IN_A_GRAPH = ("goal", "sensible", "search", "endgame")
"""The settings that a graph has inside it, or cannot play."""

_VIEWS_AT_ONCE = 64
"""Larger batches run in pieces that stay in the CPU's cache."""


class GraphModel(Model):
    """What an export's graph says for one number of players. It sees to the goal by itself."""

    reads_history = True

    def __init__(self, runtime: Runtime, players: int) -> None:
        self._runtime, metadata = runtime, runtime.metadata
        self._notes = metadata.four_players if players == 4 else metadata.two_players
        self.goal, self.is_sensible = self._notes.goal, metadata.levels["hard"].sensible

    def sees_match(self, goal: Goal | None) -> bool:
        return True

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        assert histories is not None
        probabilities, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        for start in range(0, len(states), _VIEWS_AT_ONCE):
            stop = min(start + _VIEWS_AT_ONCE, len(states))
            outputs = self._runtime.run(
                {"state": states[start:stop], "history": histories[start:stop]}
            )
            rows = slice(candidates.starts[start], candidates.starts[stop])
            listed = moves_of(outputs.legal_card, outputs.legal_taken)
            if not np.array_equal(listed, candidates.moves[rows]):
                raise ShkobbaError(f"{self._runtime.name} lists other moves than the legal ones.")
            probabilities[rows], values[rows] = outputs.legal_probability, outputs.legal_value
        with np.errstate(divide="ignore"):
            return np.log(probabilities), values

    def guess_for(self, views: Records) -> Floats:
        return self._runtime.run(views).hand_factors

    def odds(self) -> MatchOdds:
        return MatchOdds(np.array(self._notes.outcomes))


class ExportAgent(BotAgent):
    """An export at one level. It keeps the others, so that a server reads the export only once."""

    levels: Mapping[str, Bot]


def onnx_agent(path: Path, name: str, settings: Settings, seed: int | None) -> BotAgent:
    """The agent for a spec that names an export, or an ONNX file from observations to logits.

    An export's folder plays as its `createBot`, if it has one, and its graph as `loadBot`.
    """
    file = path / MODEL_FILE if path.is_dir() else path
    model = read_model(file)
    if format_of(model) is None:
        networks: Networks = dict.fromkeys((2, 4), OnnxModel(model, str(file)))
        return network_agent(networks, name, settings, seed)

    metadata = Metadata.of(model, str(file))
    usual, levels, types = metadata.usual, metadata.levels, SETTINGS
    if (path / NETWORK_FILES[2]).exists():
        networks = {players: load_model(path / each) for players, each in NETWORK_FILES.items()}
    else:
        runtime = Runtime(model, metadata, str(file))
        networks = {players: GraphModel(runtime, players) for players in (2, 4)}
        usual, levels = on_graph(usual), graph_levels(levels)
        types = {key: each for key, each in types.items() if key not in _FIXED_IN_A_GRAPH}
    given = parse_settings(types | {"level": Literal[tuple(levels)]}, name, settings)
    bot = levels[given.pop("level")] if "level" in given else usual
    agent = ExportAgent(replace(bot, **given), networks, seed)
    agent.levels, agent.house_rules = levels, as_rules(metadata.house_rules)
    return agent


def on_graph(bot: Bot) -> Bot:
    """The bot as `loadBot` plays it: on the graph, with no search but the last deal's."""
    return replace(bot, search="none", worlds=None, milliseconds=None, endgame=0)


def graph_levels(levels: Mapping[str, Bot]) -> dict[str, Bot]:
    return {name: on_graph(bot) for name, bot in levels.items() if name != "expert"}
