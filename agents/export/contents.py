"""What an export holds: the levels of a bot, its networks and its rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from shkobba_agents.bot import Bot, BotAgent, Networks, build
from shkobba_agents.loading.exports.agent import GraphModel
from shkobba_agents.loading.fingerprints import fingerprint_of
from shkobba_agents.loading.levels import HARD, LEVELS, bot_of
from shkobba_agents.loading.recipes import OneAgent, Recipe
from shkobba_agents.loading.specs import Kind
from shkobba_agents.loading.stored import load_models
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.model import Model
from shkobba_agents.paths import SHIPPED
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

_NO_NETWORK = "it has no network. Name hard, a run folder, a weights file or an .onnx file"

_ONLY_IN_PYTHON = {"search": "mcts", "solver": "equilibrium"}

_BECAME_HARD = (
    "Its network plays as the level hard, with the solver. "
    "To ship a network alone, export it with solver=false."
)

_PARTS = {"sensible": "the rule for prizes and for the end of a match", "search": "expert's search"}


@dataclass(frozen=True)
class Contents:
    usual: Bot
    """What plays where no level or strength is asked for: the agent that was named."""
    levels: dict[str, Bot]
    networks: Networks
    rules: Rules
    """They hold for a view that leaves them out."""
    digest: str
    """The fingerprint of the agent as it is shipped."""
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


def contents_of(sources: Sequence[OneAgent], rules: Rules = Rules()) -> Contents:  # noqa: B008
    """One bot of these agents. Each plays the numbers of players that it was trained for."""
    if not sources:
        raise ShkobbaError("name an agent to export, such as hard or a run folder.")
    recipes, became_hard = zip(*map(_as_shipped, sources), strict=True)
    agents = list(map(_loaded, recipes))
    networks: dict[int, Model] = {}
    for agent in agents:
        for players, model in _trained(agent.networks).items():
            if players in networks:
                raise ShkobbaError(
                    f"two of these agents are for {players} players. Give one that was trained for "
                    "two, and one for four."
                )
            networks[players] = model
    remarks = [_BECAME_HARD] * any(became_hard)
    for players in {2, 4} - networks.keys():
        networks[players] = load_models(SHIPPED)[players]
        remarks.append(
            f"No given run was trained for {players} players, so they get the shipped network."
        )

    usual, *others = dict.fromkeys(agent.bot.fitted_to(networks) for agent in agents)
    if others:
        raise ShkobbaError("an export plays in one way, so give its agents the same settings.")
    lacking = {
        k: v for m in networks.values() for k, v in LEVELS["expert"].unsupported_by(m).items()
    }
    remarks += [
        f"It lacks {_PARTS.get(key, key)}, which needs {need}." for key, need in lacking.items()
    ]
    fitted = {name: level.fitted_to(networks) for name, level in _levels_of(usual).items()}
    first, *more = sorted(recipe.fingerprint for recipe in recipes)
    digest = fingerprint_of(first, *more) if more else first
    contents = Contents(usual, fitted, dict(sorted(networks.items())), rules, digest, remarks)
    if not contents.built_in:
        remarks.append(
            "A model of your own needs loadBot, which lacks expert and the fifth deal's search."
        )
    return contents


def _levels_of(bot: Bot) -> dict[str, Bot]:
    """The levels around a bot. At full strength it is `hard`, or if it searches, `expert`."""
    top = replace(bot, strength=HARD.strength)
    searching = (
        (*LEVELS["expert"].changes(HARD), "worlds", "milliseconds") if bot.search != "none" else ()
    )
    hard = replace(top, **{key: getattr(HARD, key) for key in searching})
    levels = {name: replace(hard, **level.changes(HARD)) for name, level in LEVELS.items()}
    return levels | ({"expert": top} if searching else {})


def _as_shipped(source: OneAgent) -> tuple[Recipe, bool]:
    """The agent, and whether it became `hard`. A network does, unless it is told how to play."""
    if callable(source):
        raise ShkobbaError("a module or a function is not yet an agent: give it to policy_agent.")
    recipe = Recipe.of(source)
    if isinstance(agent := recipe.source, BotAgent):
        bot = agent.bot
        if bot.solver or bot.endgame or bot.sample or bot.temperature:
            return recipe, False
        hard = replace(HARD, **bot.changes()).fitted_to(agent.networks)
        return Recipe("this agent", build(hard, agent.networks)), True

    spec = recipe.spec
    if not spec or spec.kind in (Kind.BASELINE, Kind.PYTHON, Kind.COMMAND):  # No code is run.
        raise ShkobbaError(f"{_named(recipe)} cannot be exported: {_NO_NETWORK}.")
    if spec.kind is Kind.LEVEL or "level" in spec.settings:
        return recipe, False
    settings = {"level": "hard", **spec.settings}
    bot = bot_of(spec.name, settings)
    if bot.sample or bot.temperature or not bot.solver:
        return recipe, False
    return Recipe(recipe.name, replace(spec, settings=settings)), True


def _loaded(recipe: Recipe) -> BotAgent:
    agent = cast(BotAgent, recipe.load())
    if isinstance(agent.networks[2], GraphModel):
        raise ShkobbaError(f"{_named(recipe)} is an export already. Name the run it was made from.")
    if (spec := getattr(agent.networks[2], "spec", None)) and spec.by_values:
        raise ShkobbaError(
            f"{_named(recipe)} cannot be exported: it was taught only values, and an export plays "
            "a policy. Train one on its games with `method: imitation`, and export that."
        )
    for setting, value in _ONLY_IN_PYTHON.items():
        if getattr(agent.bot, setting) == value:
            raise ShkobbaError(
                f"{_named(recipe)} cannot be exported: the JavaScript has no {setting}={value}. "
                "Serve it with `shkobba bot`."
            )
    return agent


def _named(recipe: Recipe) -> str:
    return f'"{recipe.name}"' if recipe.spec else "this agent"


def _trained(networks: Networks) -> dict[int, Model]:
    """Those that play what they were trained for. A model from elsewhere does not say."""
    specs = {players: getattr(model, "spec", None) for players, model in networks.items()}
    return {n: networks[n] for n, spec in specs.items() if spec is None or spec.players == n}
