"""Turns a nonlinear model in Python into a formula, which every part of mest can then take."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ._core import InputError
from ._errors import TraceError
from ._expression import variable
from ._tracing import Traced, formula_of

Model = Callable[..., Any]


def column(name: str) -> Traced:
    return Traced(variable(name, per_row=True))


class TracedFrame:
    """Stands in for a frame: `data["time"]` or `data.time`."""

    def __init__(self, names: Sequence[str], parameters: Collection[str]) -> None:
        self.__names = names
        self.__parameters = parameters

    def __getitem__(self, name: object) -> Traced:
        if str(name) not in self.__names:
            raise InputError(f"there is no column `{name}`. There are: {', '.join(self.__names)}")
        if str(name) in self.__parameters:
            raise InputError(f"`{name}` is both a parameter and a column")
        return column(str(name))

    __getattr__ = __getitem__


class TracedMatrix:
    """Stands in for a two-dimensional array: `x[:, 0]`, or `a, b = x.T`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.T = tuple(map(column, names))

    def __getitem__(self, key: Any) -> Traced:
        match key:
            case (rows, int(j)) if rows is ... or (isinstance(rows, slice) and rows == slice(None)):
                return self.T[j]
        raise TraceError("a model can take only whole columns of its matrix: write x[:, j]")


def model_text(model: Model, data: object, parameters: Iterable[str]) -> str:
    """The right-hand side of the formula of `model(data, **parameters)`."""
    traced = {name: Traced(variable(name, per_row=False)) for name in parameters}
    if not traced:
        raise InputError('a model needs a start for each of its parameters: start={"a": 1.0}')
    text = formula_of(model, data, **traced).text
    if text is None:
        raise TraceError("the model is too long when it is written out as one formula")
    return text
