"""Results as columns."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_ROWS_SHOWN = 60


class Table(dict[str, NDArray[Any]]):
    """A dict of columns of one length. `pandas.DataFrame(table)` works, as do the methods here."""

    @staticmethod
    def of_rows(rows: Iterable[Mapping[str, Any]]) -> "Table":
        listed = list(rows)
        names = listed[0] if listed else ()
        return Table({name: np.array([row[name] for row in listed]) for name in names})

    def to_pandas(self) -> Any:
        """As a pandas DataFrame."""
        import pandas

        return pandas.DataFrame(self)

    def to_polars(self) -> Any:
        """As a Polars DataFrame."""
        import polars

        return polars.DataFrame(dict(self))

    def _cells(self) -> list[list[str]]:
        def shown(value: Any) -> str:
            return f"{value:.6g}" if isinstance(value, float) else str(value)

        rows = zip(*(column[:MOST_ROWS_SHOWN] for column in self.values()), strict=True)
        more = any(len(column) > MOST_ROWS_SHOWN for column in self.values())
        return [list(self), *([*map(shown, row)] for row in rows), *[["..."] * len(self)] * more]

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in cells)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        head, *rows = self._cells()
        body = "".join(line("td", row) for row in rows)
        return f"<table><thead>{line('th', head)}</thead><tbody>{body}</tbody></table>"


def fields(source: object, names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names.split()}


def figures(source: object, names: str, prefix: str = "") -> dict[str, float]:
    """Each figure, and its standard error as NAME_se."""
    return {
        prefix + name + suffix: number
        for name, figure in fields(source, names).items()
        for suffix, number in (("", figure.value), ("_se", figure.error))
    }
