"""Which of a saved tournament's games belong to a new one, played in one go."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import AgentSetup
from shkobba_eval.tournament.pairing import Pairing
from shkobba_eval.tournament.saved import SavedTournament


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
    if [name for name in setups if name in names] != names:
        raise ShkobbaError(f"name all the report's agents, in its order: {', '.join(names)}.")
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
            _check_agent(name, saved.setups[name], setups[name])
    return kept


def _check_conditions(saved: SavedTournament, now: Schedule, sprt: SequentialTest | None) -> None:
    then = saved.schedule
    conditions = {
        f"rule {key}": (was, getattr(now.rules, key)) for key, was in vars(then.rules).items()
    }
    conditions |= {
        "seed": (then.seed, now.seed),
        "setting of --remove-luck": (then.remove_luck, now.remove_luck),
        "kind of game": (then.unit, now.unit),
        "sequential test": (_worded(saved.sprt), _worded(sprt)),
    }
    for name, (was, wanted) in conditions.items():
        if was != wanted:
            raise ShkobbaError(
                f"cannot resume with another {name}: the report has {was}, not {wanted}.".lower()
            )
    if now.shuffles < then.shuffles:
        raise ShkobbaError(
            f"cannot resume with fewer {now.unit}: the report has {2 * then.shuffles:,} a pairing."
        )


def _worded(test: SequentialTest | None) -> str:
    return f"a gap of {test.gap} at an error rate of {test.error}" if test else "none"


def _check_agent(name: str, then: Sequence[AgentSetup], now: Sequence[AgentSetup]) -> None:
    """Weights may have moved, but nothing may have changed."""
    advice = "To play its games again as it is now, add --afresh and its name."
    if len(then) != len(now) or not all(map(_is_same_spec, then, now)):
        was, wanted = ("+".join(each.spec for each in side) for side in (then, now))
        raise ShkobbaError(f'cannot resume: "{name}" was {was}, and is now {wanted}. {advice}')
    for old, new in zip(then, now, strict=True):
        if sorted(old.sha256.values()) != sorted(new.sha256.values()):
            changed = [
                file for file, digest in new.sha256.items() if digest not in old.sha256.values()
            ]
            files = ", ".join(changed or sorted(old.sha256.keys() - new.sha256.keys()))
            raise ShkobbaError(
                f'cannot resume: the files of "{name}" have changed since it played ({files}). '
                f"{advice}"
            )


def _is_same_spec(old: AgentSetup, new: AgentSetup) -> bool:
    is_path = AgentSpec.parse(new.spec).kind in (Kind.WEIGHTS, Kind.ONNX)
    return old.spec == new.spec or (is_path and old.settings == new.settings)
