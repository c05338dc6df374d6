"""Carries keyword arguments to the core, which holds their defaults and checks their values."""

from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._columns import Array, read_column, vector
from ._data import Data, with_formula
from ._models import Model

Settings = TypeVar("Settings")


class Options(TypedDict, total=False):
    """What fit, compare and race take as keywords. None means the default."""

    start: Mapping[str, float] | None
    """The parameters of a nonlinear formula or model, and where their search begins."""
    weights: str | ArrayLike | None
    """Precisions, as a column's name or an array: a row's scale is sigma / sqrt(w)."""
    sigma: str | ArrayLike | None
    """Each row's known scale."""
    scale: float | None
    """One known scale for every row."""
    scale_model: str | None
    """Such as "~ x": the log of the scale is linear in these terms."""
    solver: str | None
    """Either auto, or one that `mest list` shows."""
    covariance: str | None
    """One of auto, model, hc0 to hc3, and bootstrap."""
    cluster: str | ArrayLike | None
    """Labels for a clustered covariance."""
    replications: int | None
    """Of the bootstrap."""
    level: float | None
    """The confidence level of the intervals."""
    intercept: bool | None
    """Whether X is given one. A formula speaks for itself."""
    tolerance: float | None
    max_iterations: int | None
    threads: int | None
    """It changes no bit of the answer. By default, every core."""
    seed: int | None


def configured(settings: Settings, values: Mapping[str, Any]) -> Settings:
    for name, value in values.items():
        if not hasattr(type(settings), name):
            known = [each for each in dir(settings) if not each.startswith("_")]
            advice = _core.suggestion(name, known) or f" There are: {', '.join(known)}."
            raise TypeError(f"there is no option `{name}`.{advice}")
        if value is None:
            continue
        try:
            convert = CONVERSIONS.get(name)
            setattr(settings, name, convert(value, name) if convert else value)
        except (TypeError, AttributeError):
            raise TypeError(f"the option `{name}` cannot be {value!r:.80}") from None
    return settings


def row_numbers(values: Any, name: str) -> str | Array:
    return values if isinstance(values, str) else vector(values, name)


def row_labels(values: Any, name: str) -> str | Array:
    return values if isinstance(values, str) else read_column(values, name).values


CONVERSIONS: dict[str, Any] = {
    "weights": row_numbers,
    "sigma": row_numbers,
    "cluster": row_labels,
    "start": lambda start, _: [_core.Parameter(name, float(x)) for name, x in start.items()],
    "intercept": lambda flag, _: bool(flag) if isinstance(flag, np.bool_) else flag,
}


def problem(
    data: Data, target: Any, model: Model | None, given: Options
) -> tuple[_core.Table, str, _core.Options]:
    """The table, the formula and the options of any call like fit()."""
    options = configured(_core.Options(), given)
    parameters = list(given.get("start") or ())
    columns, formula = with_formula(data, target, model, parameters, options.intercept)
    table = columns.along(*given.values()).table(_core.columns_used(formula, options))
    return table, formula, options
