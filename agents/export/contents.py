"""What an export holds: the levels of a bot, its networks and its rules."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeAlias

from shkobba_agents.agent import Agent
from shkobba_agents.bot import Bot, BotAgent, Networks
from shkobba_agents.export.agent import GraphModel
from shkobba_agents.levels import HARD, LEVELS
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.model import Model
from shkobba_agents.paths import SHIPPED
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_agents.stored import load_models
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

Source: TypeAlias = Agent | AgentSpec | str | os.PathLike[str]

_NO_NETWORK = "it has no network. Name hard, a run folder, a weights file or an .onnx file"

_SET_BY_THE_EXPORT = {
    "strength": "every export plays the lower levels already. Export hard or a run, and ask the "
    'bot for level "easy" or "medium", or for a strength',
    "search": "every export has its own search. Export hard or a run, and ask createBot for level "
    '"expert"; or serve this agent with `shkobba bot`',
    "solver": 'every export has the solver, and the graph alone lacks it. Leave "solver" out',
    "history": 'an export reads the history that it is sent, so leave "history" out',
    **dict.fromkeys(("sample", "temperature"), "an export always plays its likeliest move"),
}
"""Why each of these settings must be as in `hard`."""

_PARTS = {"sensible": "the rule for prizes and for the end of a match", "search": "expert's search"}


@dataclass(frozen=True)
class Contents:
    levels: dict[str, Bot]
    networks: Networks
    rules: Rules
    """They hold for a view that leaves them out."""
    remarks: list[str]
    """Sentences on where the export is not what was named."""

    @property
    def hard(self) -> Bot:
        return self.levels["hard"]

    @property
    def built_in(self) -> dict[int, FrozenNetwork]:
        """The networks, if JavaScript can run them both. It knows only the built-in one."""
        found = {n: each for n, each in self.networks.items() if isinstance(each, FrozenNetwork)}
        return found if len(found) == len(self.networks) else {}


def contents_of(sources: Sequence[Source], rules: Rules = Rules()) -> Contents:  # noqa: B008
    """The agents at the level `hard`. Each plays the numbers of players that it was trained for."""
    if not sources:
        raise ShkobbaError("name an agent to export, such as hard or a run folder.")
    agents = [_as_hard(source) for source in sources]
    networks: dict[int, Model] = {}
    for agent in agents:
        for players, model in _trained(agent.networks).items():
            if players in networks:
                raise ShkobbaError(
                    f"two of these agents are for {players} players. Give one that was trained for "
                    "two, and one for four."
                )
            networks[players] = model
    remarks = []
    for players in {2, 4} - networks.keys():
        networks[players] = load_models(SHIPPED)[players]
        remarks.append(
            f"No given run was trained for {players} players, so they get the shipped network."
        )

    hard, *others = dict.fromkeys(agent.bot.fitted_to(networks) for agent in agents)
    if others:
        raise ShkobbaError("an export plays in one way, so give its agents the same settings.")
    levels = {name: replace(hard, **_changes(level, HARD)) for name, level in LEVELS.items()}
    lacking = {
        k: v for m in networks.values() for k, v in LEVELS["expert"].unsupported_by(m).items()
    }
    remarks += [
        f"It lacks {_PARTS.get(key, key)}, which needs {need}." for key, need in lacking.items()
    ]
    fitted = {name: level.fitted_to(networks) for name, level in levels.items()}
    contents = Contents(fitted, dict(sorted(networks.items())), rules, remarks)
    if not contents.built_in:
        remarks.append(
            "A model of your own needs loadBot, which lacks expert and the fifth deal's search."
        )
    return contents


def _as_hard(source: Source) -> BotAgent:
    """A level stays as it is, and a network on its own becomes `hard`."""
    if isinstance(source, Agent):
        agent, name = source, "this agent"
        if isinstance(agent, BotAgent) and not agent.bot.solver:
            hard = replace(HARD, **_changes(agent.bot, Bot()))
            agent = BotAgent(hard, agent.networks, agent.agent)
    elif callable(source):
        raise ShkobbaError("a module or a function is not yet an agent: give it to policy_agent.")
    else:
        spec = AgentSpec.parse(source)
        name = f'"{spec}"'
        if spec.kind in (Kind.BASELINE, Kind.PYTHON, Kind.COMMAND):  # Their code is not run.
            raise ShkobbaError(f"{name} cannot be exported: {_NO_NETWORK}.")
        if spec.kind is not Kind.LEVEL:
            spec = replace(spec, settings={"level": "hard", **spec.settings})
        agent = spec.load(seed=0)

    if not isinstance(agent, BotAgent):
        raise ShkobbaError(f"{name} cannot be exported: {_NO_NETWORK}.")
    if isinstance(agent.networks[2], GraphModel):
        raise ShkobbaError(f"{name} is an export already. Name the run that it was made from.")
    for setting, value in _changes(agent.bot, HARD).items():
        if setting in _SET_BY_THE_EXPORT and (setting, value) != ("solver", True):
            raise ShkobbaError(f"{name} cannot be exported: {_SET_BY_THE_EXPORT[setting]}.")
    return agent


def _changes(bot: Bot, usual: Bot) -> dict[str, Any]:
    return {key: value for key, value in asdict(bot).items() if value != getattr(usual, key)}


def _trained(networks: Networks) -> dict[int, Model]:
    """Those that play what they were trained for. A model from elsewhere does not say."""
    specs = {players: getattr(model, "spec", None) for players, model in networks.items()}
    return {n: networks[n] for n, spec in specs.items() if spec is None or spec.players == n}
