"""`resume.json`: a report's sums, and which of them a tournament that goes on may keep."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter

from shkobba_agents.external.trust import code_in, require_trust
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.rules import Rules
from shkobba_env.system.text import decode
from shkobba_eval.migrations import current_resume
from shkobba_eval.plain_data import plain
from shkobba_eval.records.record_file import RecordMark
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.sequential import SequentialTest, Verdict
from shkobba_eval.tournament.entrants import AgentSetup, Entrant, named_entrants
from shkobba_eval.tournament.pairing import Pairing, Totals

RESULTS_FILE, RESUME_FILE, RESUME_VERSION = "results.json", "resume.json", 2


@dataclass(frozen=True)
class SavedTournament:
    """`texts` and `setups` are keyed by the entrants' names, in order, and `pairings` by pairs."""

    schedule: Schedule
    sprt: SequentialTest | None
    move_timeout: float
    texts: dict[str, str]
    setups: dict[str, list[AgentSetup]]
    pairings: dict[tuple[str, str], Pairing]
    workers: int
    seconds: float
    record: RecordMark | None = None

    @property
    def games(self) -> int:
        return sum(2 * each.played.shuffles for each in self.pairings.values())

    def field_with(self, texts: Sequence[str], *, trust: bool = False) -> list[Entrant]:
        """These agents and all the saved ones, whose order stays since it decides the seats."""
        given = {each.name: each for each in named_entrants(texts, self.schedule.rules)}
        if [name for name in given if name in self.texts] == list(self.texts):
            return list(given.values())
        stored = {
            name: Entrant(text, name, tuple(setup.spec for setup in self.setups[name]))
            for name, text in self.texts.items()
        }
        field = list((stored | given).values())
        named = (spec for each in given.values() for spec in each.specs)
        code = code_in(spec for each in field for spec in each.specs)
        require_trust(code, named, "the report", trust=trust)
        return field

    def to_json(self) -> str:
        schedule = self.schedule
        pairings = [
            {"a": a, "b": b, "seedless": each.is_seedless, "verdict": each.verdict}
            | {"played": _dumped(each.played), "settled": _dumped(each.settled)}
            for (a, b), each in self.pairings.items()
        ]
        data = {
            "version": RESUME_VERSION,
            "rules": schedule.rules,
            schedule.unit: 2 * schedule.shuffles,
            "seed": schedule.seed,
            "remove_luck": schedule.remove_luck,
            "sprt": self.sprt,
            "move_timeout": self.move_timeout,
            "agents": self.texts,
            "setups": self.setups,
            "workers": self.workers,
            "seconds": self.seconds,
            "record": self.record,
        }
        return json.dumps(plain(data) | {"pairings": pairings}, separators=(",", ":")) + "\n"

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """The tournament of the report in this folder, or None if there is no report."""
        path = folder / RESUME_FILE
        way_out = "Play it again from the start, in another folder."
        with attempt(f"read {path}"):
            if not path.exists():
                if not (folder / RESULTS_FILE).exists():
                    return None
                raise ShkobbaError(f"cannot resume {folder}: it has no {RESUME_FILE}. {way_out}")
            text = decode(path.read_bytes(), str(path))
        try:
            if (data := json.loads(text))["version"] <= RESUME_VERSION:
                return cls._from_data(current_resume(data))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ShkobbaError(f"cannot resume {folder}: {path} is damaged. {way_out}") from None
        raise ShkobbaError(f"{path} is of a later version of Shkobba. Upgrade Shkobba.")

    @classmethod
    def _from_data(cls, data: dict[str, Any]) -> Self:
        rules = Rules.from_dict(data["rules"])
        schedule = Schedule.of(rules, data.get("rounds"), data.get("matches"), data["seed"])
        schedule = replace(schedule, remove_luck=bool(data["remove_luck"]))
        texts = TypeAdapter(dict[str, str]).validate_python(data["agents"])
        setups = TypeAdapter(dict[str, list[AgentSetup]]).validate_python(data["setups"])
        pairings = {
            (each["a"], each["b"]): Pairing(
                _loaded(Totals(), each["played"]),
                _loaded(Totals(), each["settled"]),
                bool(each["seedless"]),
                each["verdict"] and Verdict(each["verdict"]),
            )
            for each in data["pairings"]
        }
        seats = range(1, rules.players // 2 + 1)
        is_seated = all(len(each) in seats for each in setups.values())
        if (
            texts.keys() != setups.keys()
            or not is_seated
            or not all(
                {*names} <= texts.keys() and 0 <= each.played.shuffles <= schedule.shuffles
                for names, each in pairings.items()
            )
        ):
            raise ValueError
        sprt = data["sprt"] and SequentialTest(**data["sprt"])
        timeout, workers, seconds = data["move_timeout"], data["workers"], data["seconds"]
        record = TypeAdapter(RecordMark | None).validate_python(data["record"])
        return cls(
            schedule,
            sprt,
            float(timeout),
            texts,
            setups,
            pairings,
            int(workers),
            float(seconds),
            record,
        )


def _dumped(sums: Any) -> Any:
    if is_dataclass(sums):
        return {field.name: _dumped(getattr(sums, field.name)) for field in fields(sums)}
    if isinstance(sums, list):  # Seconds, whose last digits are noise.
        return [round(each, 9) for each in sums]
    return np.asarray(sums).tolist()


def _loaded(empty: Any, data: Any) -> Any:
    """Sums of the same types and shapes as these empty ones."""
    kind = type(empty)
    if is_dataclass(kind):
        return kind(*(_loaded(getattr(empty, f.name), data[f.name]) for f in fields(kind)))
    if isinstance(empty, np.ndarray):
        return np.array(data, dtype=empty.dtype).reshape(empty.shape)
    return list(map(float, data)) if kind is list else kind(data)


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
        if old.preset and old.preset != new.preset:
            raise ShkobbaError(
                f'cannot resume: the level of "{name}" had the settings {old.preset}, and now has '
                f"{new.preset}. {advice}"
            )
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
