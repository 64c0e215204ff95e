"""A comparison's tables, for the terminal, a notebook, the page and CSV."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

from shkobba_eval.display.numbers import MISSING
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table
from shkobba_eval.plain_data import plain
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.experiments import wording
from shkobba_train.experiments.findings import Findings, Group, unnamed_differences
from shkobba_train.experiments.grouping import setting_cell

COMPARISON_VERSION = 1

_NAME = Column("group", "settings")
_NONE = Estimate(nan, nan, nan)


@dataclass(frozen=True, repr=False)
class Comparison(Findings, Result):
    """What `compare` found. Its tables are those of the report's CSV files, `groups` first."""

    def to_dict(self) -> dict[str, Any]:
        return {"version": COMPARISON_VERSION} | plain(self)

    def parts(self) -> Iterator[Part]:
        yield from self.sheets()
        yield Line(wording.conditions(self), "faint")
        is_one_run = len(self.groups) == 1 and self.groups[0].seeds < 2
        first = self.run_table() if is_one_run else self.margin_table()
        tables = [self.settings_table(), first, self.difference_table(), self.ladder_table()]
        yield from (table for table in tables if table.rows)
        if (gains := self.exploitability_table()).rows:
            yield from (Line(wording.exploitability(self), "faint"), gains)
        yield Line(wording.headline(self), "strong")
        yield from (Line(note, "warning") for note in self.notes)

    def sheets(self) -> Iterator[Table]:
        """The data alone."""

        def named(group: Group) -> dict[str, Any]:
            settings = {key: setting_cell(value) for key, value in group.settings.items()}
            return {"group": group.name, **settings, "opponent": self.opponent}

        groups = [
            named(group)
            | {"seeds": group.seeds, "margin": group.margin}
            | ({"exploitability": group.exploitability or _NONE} if self.exploit else {})
            for group in self.groups
        ]
        points = [
            {"group": group.name, "opponent": self.opponent, "by": axis, **vars(point)}
            for group in self.groups
            for axis, curve in group.curves().items()
            for point in curve
        ]
        yield Table("groups", [], groups)
        yield Table("differences", [], list(map(vars, self.differences)))
        yield Table("runs", [], [named(g) | vars(run) for g in self.groups for run in g.runs])
        yield Table("learning-curves", [], points)
        yield Table(
            "ratings", [], list(map(vars, self.snapshots.ratings if self.snapshots else []))
        )

    def settings_table(self) -> Table:
        """The differences that the groups' names do not show."""
        differing = unnamed_differences(self.groups)
        rows = [
            {"key": key} | {str(n): setting_cell(value) for n, value in enumerate(values)}
            for key, values in differing.items()
        ]
        columns = [Column(str(n), group.name, "g") for n, group in enumerate(self.groups)]
        return Table("", [Column("key", "they differ in"), *columns], rows)

    def margin_table(self) -> Table:
        columns = [_NAME, Column("seeds", "seeds", ","), Column("margin", "margin", "+.3f")]
        rows = [{"group": g.name, "seeds": g.seeds, "margin": g.margin} for g in self.groups]
        return Table("", columns, rows, no_interval=MISSING)

    def difference_table(self) -> Table:
        columns = [
            Column("group", f"less {self.groups[0].name}"),
            Column("difference", "difference", "+.3f"),
            Column("verdict", "verdict"),
        ]
        rows = [
            {"group": name, "difference": lead, "verdict": wording.verdict(lead)}
            for name, each in wording.from_baseline(self).items()
            if not isnan((lead := each.difference).mean)
        ]
        return Table("", columns, rows, no_interval=MISSING)

    def exploitability_table(self, *, is_wide: bool = False) -> Table:
        """With `is_wide`, it has each group's difference from the baseline too."""
        leads, rows = wording.from_baseline(self), []
        for group in (group for group in self.groups if group.exploitability):
            row: dict[str, Any] = {"group": group.name, "exploitability": group.exploitability}
            if group.name in leads and (lead := leads[group.name].exploitability_difference):
                row |= {"lead": lead, "verdict": wording.verdict(lead, lower_is_better=True)}
            rows.append(row | ({"verdict": "baseline"} if group is self.groups[0] else {}))
        columns = [_NAME, Column("exploitability", "exploitability", ".4f")]
        if len(self.groups) > 1:
            columns += [Column("lead", "less the baseline", "+.4f")] * is_wide
            columns += [Column("verdict", "verdict" if is_wide else "against the baseline")]
        return Table("", columns, rows, no_interval=MISSING)

    def run_table(self) -> Table:
        """A margin that is exact has no interval."""
        columns = [
            Column("folder", "run"),
            Column("seed", "seed", "d"),
            Column("steps", "moves", ","),
            Column("margin", "margin", "+.3f"),
            *[Column("exploitability", "exploitability", ".4f")] * bool(self.exploit),
            Column("source", "from its"),
        ]
        rows = [
            vars(run) | ({"margin": run.margin.mean} if run.margin.low == run.margin.high else {})
            for group in self.groups
            for run in group.runs
        ]
        return Table("", columns, rows, no_interval=MISSING)

    def ladder_table(self) -> Table:
        columns = [
            Column("step", "snapshot", ","),
            Column("rating", "Elo", "+.0f"),
            Column("behind_latest", "the latest leads by", "+.2f"),
        ]
        return Table("", columns, list(map(vars, self.snapshots.ratings if self.snapshots else [])))
