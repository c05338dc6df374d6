"""Turns frames and arrays into the core's tables and formulas."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._columns import Array, Column, comes_from, matrix, read_column, vector
from ._core import InputError
from ._expression import quoted
from ._models import Model, TracedFrame, TracedMatrix, column, model_text

# A pandas or Polars frame, a dict of columns, a structured array, or a plain array.
Data = Any


def is_frame(data: Data) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if comes_from("pandas", data, "DataFrame"):
        return True
    if comes_from("polars", data, "LazyFrame"):
        raise InputError("the frame is lazy: call its collect() first")
    return isinstance(data, Mapping) or comes_from("polars", data, "DataFrame")


def check_aligned(values: Iterable[Any]) -> None:
    """Rows are paired by position, which is not what pandas's users expect if indexes differ."""
    indexes = [v.index for v in values if comes_from("pandas", v, "Series", "DataFrame")]
    if len(indexes) > 1 and not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise InputError(
            "the pandas objects have different indexes. Align them, or pass to_numpy() of them to "
            "pair the rows by position."
        )


@dataclass
class Columns:
    """Named columns, each of which is fetched only if it is needed."""

    getters: list[tuple[str, Callable[[], Any]]]
    parts: list[Any]  # What must be aligned.

    @staticmethod
    def of(data: Data) -> "Columns":
        if not is_frame(data):
            x = matrix(data)
            return Columns.of({f"x{j + 1}": x[:, j] for j in range(x.shape[1])}).along(data)
        if isinstance(data, Mapping):
            keys, parts = list(data), list(data.values())
        else:
            keys, parts = data.dtype.names if isinstance(data, np.ndarray) else data.columns, [data]
        fetch = data.__getitem__
        return Columns([(str(key), partial(fetch, key)) for key in keys], parts)

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.getters]

    def along(self, *others: Any) -> "Columns":
        return Columns(self.getters, [*self.parts, *others])

    def table(self, wanted: Collection[str] | None) -> _core.Table:
        """What is wrong with a column becomes an error only if the core uses it."""
        if not self.getters:
            raise InputError("the data have no columns")
        check_aligned(self.parts)
        read: dict[str, Column] = {}
        faults: dict[str, str] = {}
        for name, get in self.getters:
            if name in faults:
                read.pop(name, None)
                faults[name] = f"there are two columns named `{name}`"
                continue
            faults[name] = f"column `{name}` was not read"
            if wanted is None or name in wanted:
                try:
                    read[name] = read_column(get(), f"column `{name}`")
                except InputError as error:
                    faults[name] = str(error)

        # A model may use no column at all, and then any gives the number of rows.
        some = next(iter(read.values())).values if read else self.getters[0][1]()
        rows = (np.shape(some) or (1,))[0]
        table = _core.Table()
        for name, fault in faults.items():
            if found := read.get(name):
                table.add(name, found.values, found.levels, found.categorical)
            else:
                table.add_unread(name, rows, fault)
        return table


def matrix_by_name(data: Data, names: list[str]) -> Array:
    """A frame as new rows for a fit of arrays: by the fit's names if it has them all."""
    getters = dict(Columns.of(data).getters)
    if names and all(name in getters for name in names):
        return np.column_stack([vector(getters[name](), f"column `{name}`") for name in names])
    return matrix(data)


def free_name(wanted: object, taken: Collection[str]) -> str:
    name = wanted if isinstance(wanted, str) and wanted else "y"
    while name in taken:
        name += "_"
    return name


def stand_in(data: Data, names: list[str], parameters: Collection[str]) -> object:
    if is_frame(data):
        return TracedFrame(names, parameters)
    return column(names[0]) if np.ndim(data) == 1 else TracedMatrix(names)


def with_formula(
    data: Data, target: Any, model: Model | None, parameters: Collection[str], intercept: bool
) -> tuple[Columns, str]:
    """The columns and the formula for any of the ways to call fit()."""
    columns = Columns.of(data)
    right = None
    if model:
        right = model_text(model, stand_in(data, columns.names, parameters), parameters)
    if model and is_frame(data):
        # The model used no column of a parameter's name, but its formula could be taken to.
        columns.getters = [each for each in columns.getters if each[0] not in parameters]
    if isinstance(target, str):
        if not intercept:
            raise InputError("intercept=False is for arrays. In a formula, write `- 1`.")
        if right and "~" in target:
            raise InputError('with a model, give the response alone, such as "y" or "log(y)"')
        if not right:
            return columns, target
        return columns, f"{quoted(target) if target in columns.names else target} ~ {right}"
    if parameters and not model:
        raise InputError("a start needs a nonlinear formula or a model")
    name = free_name(getattr(target, "name", None), [*columns.names, *parameters])
    columns.getters.append((name, lambda: target))
    return columns.along(target), f"{quoted(name)} ~ {right or ('.' if intercept else '. - 1')}"
