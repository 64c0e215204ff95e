"""Going on with a saved tournament: who plays, under which conditions, and which games are kept."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from shkobba_agents.external.trust import code_in, require_trust
from shkobba_agents.loading.recipes import Recipe
from shkobba_agents.loading.specs import AgentSpec
from shkobba_env.errors import ShkobbaError
from shkobba_eval.keywords import stated_rules
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import AgentSetup, Entrant, Field, read_entrants
from shkobba_eval.tournament.pairing import Pairing
from shkobba_eval.tournament.saved import SavedTournament


def field_with(
    saved: SavedTournament, agents: Field, afresh: Collection[str], *, trust: bool = False
) -> list[Entrant]:
    """These agents and all the saved ones, whose order stays since it decides the seats.

    A spec that is given as it was stands for what it did then, such as an earlier release's level.
    """
    given = {each.name: each for each in read_entrants(agents, saved.schedule.rules.players, 0)}
    is_whole = [name for name in given if name in saved.texts] == list(saved.texts)
    field = [
        _stored(saved, name) if _means_stored(saved, given.get(name), afresh) else given[name]
        for name in (given if is_whole else saved.texts | given)
    ]
    require_trust(code_in(_specs(field)), _specs(list(given.values())), "the report", trust=trust)
    return field


def _means_stored(saved: SavedTournament, given: Entrant | None, afresh: Collection[str]) -> bool:
    if given is None:
        return True
    if given.name in afresh or given.name not in saved.texts:
        return False
    has_object = len(_specs([given])) < len(given.players)
    was_object = any(each.is_object for each in saved.setups[given.name])
    return given.text in (given.name, saved.texts[given.name]) and not (has_object or was_object)


def _stored(saved: SavedTournament, name: str) -> Entrant:
    if any(each.is_object for each in saved.setups[name]):
        raise ShkobbaError(f'"{name}" played as a Python object, so it must be given again.')
    first, *second = (Recipe(each.spec, AgentSpec.parse(each.spec)) for each in saved.setups[name])
    return Entrant(saved.texts[name], name, Recipe.of((first, second[0])) if second else first)


def _specs(entrants: Sequence[Entrant]) -> list[str]:
    return [each.name for side in entrants for each in side.recipe.partners if each.spec]


def conditions_with(saved: SavedTournament, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for a `Tournament`: those given, and for the rest the saved one's."""
    then, given = saved.schedule, {key: it for key, it in given.items() if it is not None}
    own: dict[str, Any] = {
        "seed": then.seed,
        "remove_luck": then.remove_luck,
        "move_timeout": saved.move_timeout,
    }
    if not given.keys() & {"rounds", "matches"}:
        own[then.unit] = 2 * then.shuffles
    if "matches" not in own | given and not given.keys() & {"episode", "position"}:
        own["episode"] = then.episode.kind if then.endgame else "round"
    if (own | given).get("episode") == "endgame":
        own["position"] = then.episode.position
    rules = then.rules.to_dict() | stated_rules(given.get("rules"), None, None)
    test = given.get("sprt", saved.sprt)
    return own | given | {"rules": rules, "sprt": (saved.sprt or True) if test is True else test}


def kept_pairings(
    saved: SavedTournament,
    schedule: Schedule,
    sprt: SequentialTest | None,
    setups: Mapping[str, Sequence[AgentSetup]],
    afresh: Collection[str],
) -> dict[tuple[str, str], Pairing]:
    """The pairings by their names, less those of the entrants that play `afresh`.

    A tournament that is not the saved one, or that one with more agents or games, is refused.
    """
    _check_conditions(saved, schedule, sprt)
    names = list(saved.setups)
    if unknown := [name for name in afresh if name not in names]:
        raise ShkobbaError(f'the report has no agent "{unknown[0]}". It has: {", ".join(names)}.')

    shared, kept = saved.schedule.shuffles_shared_with(schedule), {}
    for pair, pairing in saved.pairings.items():
        if pairing.played.shuffles and not any(name in afresh for name in pair):
            # A sequential test looks after each chunk, so it too depends on where they end.
            if pairing.played.shuffles > shared and (sprt or not pairing.is_seedless):
                pairing = replace(pairing, played=pairing.settled, verdict=None)
            kept[pair] = pairing
    for name in names:
        if any(name in pair for pair in kept):
            check_agent(name, saved.setups[name], setups[name])
    return kept


def _check_conditions(saved: SavedTournament, now: Schedule, sprt: SequentialTest | None) -> None:
    then = saved.schedule
    conditions = {
        f"rule {key}": (was, getattr(now.rules, key)) for key, was in vars(then.rules).items()
    }
    conditions |= {
        "seed": (then.seed, now.seed),
        "setting of `remove_luck`": (then.remove_luck, now.remove_luck),
        "kind of game": (
            "endgames" if then.endgame else then.unit,
            "endgames" if now.endgame else now.unit,
        ),
        "sequential test": (_worded(saved.sprt), _worded(sprt)),
    }
    for name, (was, wanted) in conditions.items():
        if was != wanted:
            raise ShkobbaError(
                f"cannot resume with another {name}: the report has {was}, not {wanted}.".lower()
            )
    if now.endgame != then.endgame:
        raise ShkobbaError("cannot resume from another position than the report's.")
    if now.shuffles < then.shuffles:
        raise ShkobbaError(
            f"cannot resume with fewer {now.unit}: the report has {2 * then.shuffles:,} a pairing."
        )


def _worded(test: SequentialTest | None) -> str:
    return f"a gap of {test.gap} at an error rate of {test.error}" if test else "none"


def check_agent(name: str, then: Sequence[AgentSetup], now: Sequence[AgentSetup]) -> None:
    """Files may have moved, but the fingerprints must be the same."""
    if [each.fingerprint for each in then] == [each.fingerprint for each in now]:
        return
    was, wanted = ("+".join(each.spec for each in side) for side in (then, now))
    known = {digest for each in then for digest in each.sha256.values()}
    files = [file for each in now for file, digest in each.sha256.items() if digest not in known]
    if was != wanted:
        change = f'"{name}" was {was}, and is now {wanted}. To keep its games, leave it out'
    elif files:
        change = f'the files of "{name}" have changed since it played ({", ".join(files)})'
    else:
        change = f'"{name}" has changed since it played'
    raise ShkobbaError(
        f"cannot resume: {change}. To play its games again as it is now, name it in `afresh`."
    )
