"""A run as `train` returns it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shkobba_env.system.shell import quoted
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table
from shkobba_eval.duels import DuelResult
from shkobba_eval.plain_data import plain
from shkobba_train.config.schema import Config
from shkobba_train.evaluation.agent import spec_of
from shkobba_train.storage.measurements import RESULTS_VERSION, Row, as_table
from shkobba_train.storage.run_folder import unmistakable


@dataclass(frozen=True, repr=False)
class Run(Result):
    """Where a run stands. The counts include its earlier sessions, and its table is its curves."""

    folder: Path
    """The run folder, which `load_agent` and `load_config` both take."""
    config: Config
    steps: int
    """The moves that the saved weights have been trained on, of all seats and workers."""
    seconds: float
    """The wall-clock time of the updates and of the evaluations between them."""
    evaluation_seconds: float
    """The part of `seconds` that those evaluations took."""
    stopped_by: int | None = None
    """The number of the signal that stopped it, or None."""
    figures: dict[str, float] = field(default_factory=dict)
    """The figures of this session's last update, by TensorBoard tag."""
    curves: list[Row] = field(default_factory=list)
    duels: dict[str, DuelResult] = field(default_factory=dict)
    """The final duels, by opponent. A run that was stopped early has none."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    """Those of the final duels' opponents."""

    @property
    def agent(self) -> str:
        """The spec that plays the run's weights as its evaluations did."""
        return spec_of(self.config, self.folder)

    @property
    def exploitability(self) -> float | None:
        """What a best response wins against the saved weights, if the run is of the endgame."""
        return self._last_evaluation.get("exploitability")

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, as a finished run keeps it in `results.json`."""
        return {
            "version": RESULTS_VERSION,
            "steps": self.steps,
            "seconds": round(self.seconds, 3),
            "evaluation_seconds": round(self.evaluation_seconds, 3),
            "exploitability": self.exploitability,
            "opponents": {
                name: plain(duel) | {"fingerprint": self.fingerprints.get(name)}
                for name, duel in self.duels.items()
            },
        }

    def parts(self) -> Iterator[Part]:
        yield Table("curves", [], as_table(self.curves))
        yield Line(f"Trained on {self.steps:,} moves in {self.seconds:,.0f} s.")
        if "held_out/agreement" in (last := self._last_evaluation):
            share, choices = last["held_out/agreement"], last["held_out/choices"]
            yield Line(
                f"Plays the recorded move in {share:.1%} of {choices:,.0f} choices held out."
            )
        if self.exploitability is not None:
            yield Line(f"A best response wins {self.exploitability:.4f} points in this deal.")
        columns = [
            Column("opponent", "Against"),
            Column("margin", "Margin a round", "+.3f"),
            Column("win_rate", "Rounds won", ".1%"),
        ]
        rows = [
            {
                "opponent": name,
                "games": duel.games,
                "margin": duel.margin,
                "win_rate": duel.win_rate,
            }
            for name, duel in self.duels.items()
        ]
        yield Table("duels", columns if rows else [], rows)
        if rows:
            rounds = self.config.evaluation.final_rounds
            yield Line(f"{rounds:,} duplicate rounds each, on new shuffles. A draw is half a win.")
        yield Line(f"The agent:  {quoted(self.agent)}", "command")
        log = quoted("tensorboard", "--logdir", unmistakable(self.folder))
        yield Line(f"Its curves: {log}", "command")

    @property
    def _last_evaluation(self) -> Row:
        return next((row for row in self.curves if row["moves"] == self.steps), {})
