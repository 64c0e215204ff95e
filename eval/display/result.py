"""What every result can do, once it has described its lines and tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from io import StringIO
from typing import Any

from shkobba_env.inputs import one_of
from shkobba_eval.display.notebook import as_html
from shkobba_eval.display.tables import Part, Table


class Result(ABC):
    """It prints as its command does, and draws itself in a notebook.

    A subclass that is a dataclass needs `repr=False`.
    """

    @abstractmethod
    def parts(self) -> Iterable[Part]:
        """Its lines and tables, in the order in which they are shown."""

    def table(self, name: str | None = None) -> list[dict[str, Any]]:
        """A table's rows as flat dicts, for `pandas.DataFrame`. By default, the first table's."""
        tables = {each.name: each for each in self.parts() if isinstance(each, Table) and each.name}
        name = next(iter(tables), "") if name is None else one_of(name, "a table", list(tables))
        return tables[name].flat() if name else []

    def _repr_html_(self) -> str:
        return as_html(self.parts())

    def __repr__(self) -> str:
        from rich.console import Console  # Workers show nothing, and start sooner without it.

        from shkobba_eval.display.terminal import draw

        text = StringIO()
        draw(self.parts(), Console(file=text, width=100, color_system=None, force_jupyter=False))
        return "\n".join(map(str.rstrip, text.getvalue().splitlines())).strip("\n")
