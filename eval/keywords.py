"""The keywords that the public functions share, and the game that they make for some agents."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, get_args

from shkobba_agents.loading.house_rules import rules_for
from shkobba_agents.loading.recipes import Recipe
from shkobba_agents.loading.specs import AgentSpec, Kind
from shkobba_agents.models.weights import read_header, weights_file
from shkobba_env.episodes import Episode, EpisodeKind, GivenPosition
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import located, parse_json
from shkobba_env.inputs import one_of
from shkobba_env.rules import Rules, as_rules
from shkobba_eval.migrations import position_of_release_3

GivenRules: TypeAlias = Rules | Mapping[str, Any] | None


def refuse_given(keywords: Mapping[str, object], reason: str) -> None:
    """Refuse the first of these that was given, where it would have no effect."""
    for name, value in keywords.items():
        if value is not None and value is not False:
            raise ShkobbaError(f"{name} {reason}.")


def stated_rules(rules: GivenRules, players: int | None, target: int | None) -> dict[str, Any]:
    """The options that three keywords set between them, and no others."""
    checked = as_rules(rules).to_dict()
    stated = {key: checked[key] for key in (checked if isinstance(rules, Rules) else rules or ())}
    return stated | {k: v for k, v in (("players", players), ("target", target)) if v is not None}


def rules_among(agents: Sequence[Recipe], rules: GivenRules) -> Rules:
    """The given rules, over those of any exports. Partners are refused among two players."""
    found = rules_for(agents, rules)
    for agent in agents:
        Recipe.of(agent, found.players)
    return found


def game_for(
    agents: Sequence[Recipe],
    rules: GivenRules,
    episode: EpisodeKind | None = None,
    position: GivenPosition | None = None,
    *,
    in_matches: bool = False,
) -> Rules | Episode:
    """The rules of whole rounds or matches, or else the endgame.

    What is not given comes from the agents: an export's rules, and an endgame run's position.
    """
    kind = episode and one_of(episode, "`episode`", get_args(EpisodeKind))
    if kind and in_matches != (kind == "match"):
        unit = "matches" if kind == "match" else "rounds"
        raise ShkobbaError(f'with `episode="{kind}"`, give the number of games as `{unit}`.')
    if in_matches or kind == "round":
        if position is not None:
            raise ShkobbaError("`position` is for the endgame, not for whole rounds or matches.")
        return rules_among(agents, rules)

    own = {}
    for agent in agents if position is None else ():
        spec = agent.spec or getattr(agent.source, "spec", None)  # A loaded agent keeps its own.
        is_weights = isinstance(spec, AgentSpec) and spec.kind is Kind.WEIGHTS
        if spec and is_weights and (trained_on := position_of_run(spec.path)):
            with located(f"{agent.name} was trained on an endgame"):
                own[Episode.of("endgame", rules, trained_on)] = agent.name
    if len(own) > 1:
        raise ShkobbaError(
            f"{' and '.join(list(own.values())[:2])} were trained on different positions. "
            'Give the `position` to play, or `episode="round"`.'
        )
    if not (own or kind) and position is None:
        return rules_among(agents, rules)
    endgame = next(iter(own)) if own else Episode.of("endgame", rules, position)
    rules_among(agents, endgame.rules)
    return endgame


def position_of_run(path: Path) -> dict[str, Any] | None:
    """The position that a run's folder or weights file was trained on, if there is one."""
    try:
        config = read_header(file := weights_file(path)).get("config") or {}
    except ShkobbaError:  # Loading it will say what is wrong.
        return None
    if not (name := config.get("play", {}).get("position")):
        return None
    copy = config.get("copies", {}).get(name)
    return parse_json(copy) if copy else position_of_release_3(name, file)
