"""`resume.json`: a tournament's conditions, its agents and its sums."""

import json
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter

from shkobba_env.episodes import Episode
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.rules import Rules
from shkobba_env.system.files import newest
from shkobba_env.system.text import decode
from shkobba_eval.migrations import current_resume
from shkobba_eval.plain_data import plain
from shkobba_eval.records.record_file import RecordMark
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.sequential import SequentialTest, Verdict
from shkobba_eval.tournament.entrants import AgentSetup
from shkobba_eval.tournament.pairing import Pairing, Totals, games_played, games_to_play

RESULTS_FILE, RESUME_FILE, RESUME_VERSION = "results.json", "resume.json", 3
POSITION_FILE = "position.json"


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
        return games_played(self.pairings.values())

    @property
    def games_left(self) -> int:
        return games_to_play(self.pairings.values(), self.schedule.shuffles)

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
            "position": schedule.episode.position,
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
        path = newest(folder / RESUME_FILE)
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
        game = Episode.of("endgame", rules, dict(data["position"])) if data["position"] else rules
        schedule = Schedule.of(game, data.get("rounds"), data.get("matches"), data["seed"])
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
