"""The result of `rate`, as tables and as data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shkobba_env.formats.notation import face_of
from shkobba_env.rules import Rules
from shkobba_env.system.shell import quoted
from shkobba_eval.display.numbers import number
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table
from shkobba_eval.plain_data import plain
from shkobba_eval.yardsticks.error_rates import CostlyMove, ErrorRate

OPPONENT = "hard"
"""Whom an agent plays. The judge expects the other seats to play as this level does."""

_PLAYERS_IN_DETAIL = 4
_RESULTS = {"margin": "result", "luck": "luck of the cards", "skill": "result without luck"}
_PLAYER = Column("player", "player")


@dataclass(frozen=True, repr=False)
class Ratings(Result):
    """The figures of an agent, or of each recorded player."""

    rounds: int = 0
    players: dict[str, ErrorRate] = field(default_factory=dict)
    skipped: int = 0
    """How many bad lines were left out."""
    first_fault: str | None = None
    partial: bool = True
    setup: Mapping[str, Any] = field(default_factory=dict)
    """What was rated, and how."""
    files: dict[str, list[Path]] = field(default_factory=dict)
    """By player, the views of the costliest moves, if they were written."""

    def parts(self) -> Iterator[Part]:
        players = dict(sorted(self.players.items(), key=lambda item: -item[1].rounds))
        if self.partial:
            yield Line("PARTIAL RESULTS: stopped before all the rounds.", "warning")
        where = (
            "from the records" if self._recorded else f"on duplicate shuffles against {OPPONENT}"
        )
        judge = ", judged without a search" * self._quick
        yield Line(f"{self.rounds:,} round{'s' * (self.rounds != 1)} {where}{judge}", "faint")
        if self.skipped:
            lines = f"{self.skipped:,} bad line{'s' * (self.skipped != 1)}"
            yield Line(f"Skipped {lines}. The first: {self.first_fault}", "warning")

        rows = [{"player": name} | self._figures(rate) for name, rate in players.items()]
        level = [] if self._quick else [Column("nearest_level", "nearest level")]
        loss, rounds = Column("loss", "points lost a round", ".3f"), Column("rounds", "rounds", ",")
        yield Table("players", [_PLAYER, *level, loss, rounds], rows)
        strength = Column("strength", "strength on the dial", ".0f")
        agreement = Column("agreement", "hard's moves", lambda share: number(share, ".0%"))
        shares = [
            {"player": name, "strength": rate.strength, "agreement": rate.agreement.mean}
            for name, rate in players.items()
        ]
        yield Table("", [_PLAYER, strength, agreement], shares)
        yield Line("Making hard's moves is no proof of cheating: good players often do.", "faint")
        if not self._quick:
            yield from self._judged(players)

    def to_dict(self) -> dict[str, Any]:
        by_name = {name: self._all_of(name, rate) for name, rate in self.players.items()}
        about = {**self.setup, "partial": self.partial, "rounds": self.rounds}
        if not self._recorded:
            return plain(about | by_name[self.setup["agent"]])
        faults = {"skipped": self.skipped, "first_fault": self.first_fault}
        return plain(about | faults | {"players": by_name})

    @property
    def _recorded(self) -> bool:
        return "records" in self.setup

    @property
    def _quick(self) -> bool:
        return bool(self.setup["quick"])

    def _figures(self, rate: ErrorRate) -> dict[str, Any]:
        figures: dict[str, Any] = {"rounds": rate.rounds, "loss": rate.loss}
        figures |= {"strength": rate.strength, "agreement": rate.agreement}
        if self._recorded:
            figures |= {"finished_rounds": rate.results.size, "margin": rate.results["margin"]}
        if self._recorded and not self._quick:
            figures |= {"luck": rate.results["luck"], "margin_without_luck": rate.results["skill"]}
        return figures if self._quick else figures | {"nearest_level": rate.nearest_level}

    def _all_of(self, name: str, rate: ErrorRate) -> dict[str, Any]:
        if self._quick:
            return self._figures(rate)
        paths: Sequence[Path | None] = self.files.get(name) or [None] * len(rate.costliest)
        return self._figures(rate) | {
            "by_deal": {deal: {"loss": loss} for deal, loss in rate.by_deal.items()},
            "level_losses": rate.level_losses,
            "judge_too_weak": rate.judge_too_weak,
            "caveats": rate.caveats,
            "costliest": list(map(self._move_as_data, rate.costliest, paths)),
        }

    def _move_as_data(self, move: CostlyMove, path: Path | None) -> dict[str, Any]:
        return {
            "loss": move.loss,
            "played": str(move.played),
            "best": str(move.best),
            **({"line": move.line, "round": move.round} if self._recorded else {}),
            "deal": move.deal,
            **({"file": str(path)} if path else {}),
            "view": move.view,
        }

    def _judged(self, players: Mapping[str, ErrorRate]) -> Iterator[Part]:
        results = [
            {"player": name * (key == "margin"), "figure": words, "points": rate.results[key]}
            for name, rate in players.items()
            if rate.results.size
            for key, words in _RESULTS.items()
        ]
        if results:
            columns = [_PLAYER, Column("figure", "a round"), Column("points", "points", "+.3f")]
            yield Table("", columns, results, strong_rows=range(2, len(results), len(_RESULTS)))
        for name, rate in list(players.items())[:_PLAYERS_IN_DETAIL]:
            yield from self._details(name, rate)
        if len(players) > _PLAYERS_IN_DETAIL:
            yield Line("For another player's details, give that name as `player`.", "faint")
        if first := next((path for paths in self.files.values() for path in paths), None):
            hint = quoted("shkobba", "hint", first, "--agent", "expert")
            yield Line(f"To see a move's values: {hint}", "command")
        elif any(rate.costliest for rate in players.values()):
            yield Line("`views` writes the costliest moves as files for shkobba hint.", "faint")

    def _details(self, name: str, rate: ErrorRate) -> Iterator[Part]:
        yield Line(name, "strong")
        if rate.nearest_level:
            deals = [{"deal": deal, "loss": loss} for deal, loss in rate.by_deal.items()]
            yield Table("", [Column("deal", "deal"), Column("loss", "lost a round", ".3f")], deals)
        if rate.costliest:
            paths: Sequence[Path | None] = self.files.get(name) or [None] * len(rate.costliest)
            texts = (Column(key, key) for key in ("costliest moves", "cards", "move"))
            rows = list(map(self._move_as_text, rate.costliest, paths))
            yield Table("", [*texts, Column("loss", "loss", ".2f")], rows)
        if rate.nearest_level:
            levels = (f"{level} {number(loss, '.2f')}" for level, loss in rate.level_losses.items())
            yield Line(f"On the same turns, the levels would lose: {', '.join(levels)}.")
        yield from (Line(caveat, "warning") for caveat in rate.caveats)
        yield Line("")

    def _move_as_text(self, move: CostlyMove, path: Path | None) -> dict[str, Any]:
        view, rules = move.view, Rules.from_dict(move.view["rules"])
        where = [f"line {move.line:,}, round {move.round}"] * self._recorded
        where += ["the cut" if move.deal == "cut" else f"deal {move.deal}"]
        where[-1] += f", {path.name}" if path else ""
        shown = {"hand": view["hand"], "table": view["table"]}
        if move.deal == "cut":
            shown = {"cut": [view["cut"]["card"]]}
        cards = (" ".join([key, *(face_of(c, rules) for c in each)]) for key, each in shown.items())
        return {
            "costliest moves": "\n".join(where),
            "cards": "\n".join(cards),
            "move": f"played {move.played.pretty(rules)}\nbetter {move.best.pretty(rules)}",
            "loss": move.loss,
        }
