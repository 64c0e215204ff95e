"""What a result shows, described once for the terminal, a notebook, CSV and the pages."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from shkobba_eval.display.numbers import MISSING, TOO_FEW, interval, number, plus_minus
from shkobba_eval.plain_data import flat_columns, plain
from shkobba_eval.stats.intervals import Estimate

Tone: TypeAlias = Literal["plain", "faint", "strong", "warning", "gain", "loss", "command"]


class Line(NamedTuple):
    """A sentence of a result, or a cell of a table. A "command" is never wrapped."""

    text: str
    tone: Tone = "plain"


class Column(NamedTuple):
    """The rows' values under `key`. `spec` formats numbers, and a column without one is text."""

    key: str
    heading: str
    spec: str | Callable[[float], str] = ""

    def cell(self, value: Any) -> Line:
        if isinstance(value, Line):
            return value
        if isinstance(value, Estimate):
            return Line(self.cell(value.mean).text, "strong")
        if value is None:
            return Line(MISSING)
        if isinstance(value, str) or not self.spec:
            return Line(str(value))
        return Line(self.spec(value) if callable(self.spec) else number(value, self.spec))


@dataclass(frozen=True)
class Table:
    """Rows of data, and the columns of them that are drawn. With no columns, it is data alone.

    A column of `Estimate`s is drawn with their 95% intervals beside it. A row may lack a key, which
    leaves its cell empty, and may have keys that no column draws.
    """

    name: str
    """What `Result.table` calls it. One without a name is only drawn."""
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    strong_rows: Collection[int] = ()
    transposed: bool = False
    """Whether each row is drawn as a column, headed by its first cell."""
    no_interval: str = TOO_FEW
    """What stands for the interval of a single observation."""

    def flat(self) -> list[dict[str, Any]]:
        """Rows with the same keys and plain cells. An estimate adds `KEY_ci95_low` and `_high`."""
        rows = [flat_columns(plain(row)) for row in self.rows]
        empty = {key: None for row in rows for key in row}
        return [empty | row for row in rows]

    @property
    def labels(self) -> int:
        """How many of the first drawn columns are text, and set to the left."""
        numeric = (place for place, column in enumerate(self.columns) if column.spec)
        return 1 if self.transposed else next(numeric, len(self.columns))

    def grid(self) -> list[Sequence[Line]]:
        """The headings, and then each row's cells."""
        columns = list(self._drawn_columns())
        return list(columns if self.transposed else zip(*columns, strict=True))

    def _drawn_columns(self) -> Iterator[list[Line]]:
        for column in self.columns:
            values = [row.get(column.key, "") for row in self.rows]
            yield [Line(column.heading), *map(column.cell, values)]
            if any(isinstance(value, Estimate) for value in values):
                form = str(column.spec), self.no_interval
                ranges = (interval(v, *form) if isinstance(v, Estimate) else "" for v in values)
                yield [Line("95% interval"), *map(Line, ranges)]


Part: TypeAlias = Line | Table


def warning_if_partial(done: int, total: int, unit: str) -> Iterator[Line]:
    if done < total:
        yield Line(f"PARTIAL RESULTS: stopped before all {total:,} {unit}.", "warning")


def cross_table(
    corner: str,
    names: Sequence[str],
    figure: Callable[[str, str], Estimate | None],
    spec: str,
    side: Callable[[str, str], int] = lambda *_: 0,
) -> Table:
    """A figure for each pair of names. `side` is 1 for a clear gain, and -1 for a clear loss."""

    def cell(a: str, b: str) -> Line:
        if (found := figure(a, b)) is None:
            return Line("")
        tones: list[Tone] = ["plain", "gain", "loss"]
        reach = plus_minus(found, spec.lstrip("+"))
        return Line(f"{number(found.mean, spec)}\n{reach}", tones[side(a, b)])

    numbers = {name: f"#{place}" for place, name in enumerate(names, 1)}
    columns = [Column("", corner), *(Column(each, each, spec) for each in numbers.values())]
    rows = [{"": f"{numbers[a]} {a}"} | {numbers[b]: cell(a, b) for b in names} for a in names]
    return Table("", columns, rows)
