"""The rules of a game in which exports play."""

from collections.abc import Iterable, Mapping
from typing import Any

from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_agents.loading.specs import Kind
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS, Rules, as_rules


def rules_for(agents: Iterable[AgentLike], given: Rules | Mapping[str, Any] | None = None) -> Rules:
    """The given rules, and where they are silent, those of the exports among these agents."""
    recipes = (each for agent in agents for each in Recipe.of(agent).partners)
    found = {as_rules(given, house): each.name for each in recipes if (house := _house_rules(each))}
    (first, name), *others = found.items() or [(as_rules(given), "")]
    for second, other in others:
        pairs = ((each.name, vars(first)[each.name], vars(second)[each.name]) for each in OPTIONS)
        differences = [f"{key} ({a} or {b})".lower() for key, a, b in pairs if a != b]
        raise ShkobbaError(
            f"{name} and {other} were exported with different rules. "
            f"Give the rule to play by for {' and '.join(differences)}."
        )
    return first


def _house_rules(recipe: Recipe) -> Rules | None:
    if recipe.spec is None or recipe.spec.kind is not Kind.ONNX:
        return getattr(recipe.source, "house_rules", None)
    from shkobba_agents.loading.exports.metadata import house_rules_of  # onnx is slow to import.

    return house_rules_of(recipe.spec.path)
