"""Tables that fit a narrow terminal without folding or cutting a number."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement, measure_renderables
from rich.table import Column, Table

NARROWEST = 40
"""The fewest columns that a table is laid out for."""

_WIDE_GAP, _GAP = 3, 2
_LONGEST_WORD = 14  # A longer one in a label or a heading is someone's name, and may be folded.


class WholeNumbersTable(Table):
    """Where it is too wide, its text wraps, and its columns of numbers go on in a table below."""

    def __init__(self, headings: Sequence[str], left: int) -> None:
        columns = (
            Column(heading, justify="left" if index < left else "right", overflow="fold")
            for index, heading in enumerate(headings)
        )
        super().__init__(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
        self._labels = range(left)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        unlimited, room = options.update_width(10**6), options.max_width
        sizes = [self._size(console, unlimited, index) for index in range(len(self.columns))]
        if sum(size.maximum + _WIDE_GAP for size in sizes) - 1 <= room:
            yield from super().__rich_console__(console, options)
        else:
            for widths in self._split(sizes, room + _GAP):
                yield from ("", self._part(widths))
            yield ""

    def _size(self, console: Console, options: ConsoleOptions, index: int) -> Measurement:
        """The least width at which a column reads well, and the width at which nothing wraps."""
        column = self.columns[index]
        cells = measure_renderables(console, options, list(column.cells))
        least, most = measure_renderables(console, options, [column.header, *column.cells])
        least = max(1, min(least, _LONGEST_WORD), 0 if index in self._labels else cells.maximum)
        return Measurement(least, max(least, most))

    def _split(self, sizes: Sequence[Measurement], room: int) -> Iterator[dict[int, int]]:
        """For each part, the width of each of its columns. Every part has all the labels."""
        labels = {i: max(sizes[i].minimum, min(sizes[i].maximum, room // 3)) for i in self._labels}
        numbers = {i: size.minimum for i, size in enumerate(sizes) if i not in labels}
        widest = max(numbers.values(), default=-_GAP) + _GAP
        while _total(labels) + widest > room and max(labels.values(), default=0) > 1:
            _, _, index = max((width > sizes[i].minimum, width, i) for i, width in labels.items())
            labels[index] -= 1

        parts = [dict(labels)]
        for index, width in numbers.items():
            if _total(parts[-1]) + width + _GAP > room and len(parts[-1]) > len(labels):
                parts.append(dict(labels))
            parts[-1][index] = width
        for part in parts:
            for _ in range(room - _total(part)):  # What is left goes where most would wrap.
                wanted, index = max((sizes[i].maximum - width, i) for i, width in part.items())
                part[index] += wanted > 0
            yield part

    def _part(self, widths: dict[int, int]) -> Table:
        part = Table(box=self.box, show_edge=False, pad_edge=False, padding=(0, _GAP - 1, 0, 0))
        columns = [self.columns[index] for index in widths]
        for column, width in zip(columns, widths.values(), strict=True):
            part.add_column(column.header, justify=column.justify, width=width, overflow="fold")
        for row, *cells in zip(self.rows, *(column.cells for column in columns), strict=True):
            part.add_row(*cells, style=row.style, end_section=row.end_section)
        return part


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * len(widths)
