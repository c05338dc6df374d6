"""Reads one column from NumPy, pandas, Polars or a list. Doubles are not copied."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

Array = NDArray[np.float64]
DOUBLE = np.dtype(np.float64)


@dataclass(slots=True)
class Column:
    values: Array  # NaN is missing. Text has the positions of its levels here.
    levels: Sequence[str] = ()
    categorical: bool = False


def comes_from(library: str, value: object, *classes: str) -> bool:
    """An isinstance that imports nothing: no one has a frame from a library that is not loaded."""
    module = sys.modules.get(library)
    for name in classes if module else ():
        if isinstance(value, getattr(module, name)):
            return True
    return False


def refuse(kind: object) -> InputError:
    return InputError(f"it holds {kind}. Convert it to numbers in the units that you want, or text")


def check_distinct(integers: NDArray[Any]) -> None:
    """Labels must not merge in silence, as neighbours beyond 2^53 do in a double."""
    large = integers.size > 0 and max(int(integers.max()), -int(integers.min())) > 2**53
    if large and len(np.unique(integers)) > len(np.unique(integers.astype(np.float64))):
        raise InputError(
            "its integers are too large for a double to tell apart. "
            "Convert it to a categorical if they are labels, and to floats if not"
        )


def coded(codes: Any, levels: Iterable[Any], categorical: bool = False) -> Column:
    """From codes that are negative or NaN where the value is missing."""
    # 4.0 is named as 4 is, since a missing value turns a column of integers into floats.
    names = [str(each).removesuffix(".0" if isinstance(each, float) else "") for each in levels]
    if len(set(names)) < len(names):
        raise InputError("two of its categories are written alike")
    return Column(np.where(codes >= 0, codes, np.nan), names, categorical)


def from_distinct_cells(codes: Any, cells: Sequence[Any]) -> Column:
    is_number = [isinstance(cell, Real | Decimal | np.bool_) for cell in cells]
    if all(is_number):
        check_distinct(np.array([cell for cell in cells if isinstance(cell, int)], dtype=object))
        return Column(np.array([*cells, np.nan], dtype=np.float64)[codes])
    for cell, number in zip(cells, is_number, strict=True):
        if not number and not isinstance(cell, str):
            raise refuse(type(cell).__name__)
    if any(is_number):
        text = is_number.index(False)
        row = np.flatnonzero(codes == text)[0]
        raise InputError(f"it mixes numbers with text, such as {cells[text]!r} in row {row}")
    return coded(codes, cells)


def from_objects(cells: Iterable[Any]) -> Column:
    not_available = getattr(sys.modules.get("pandas"), "NA", None)

    def is_missing(cell: Any) -> Any:
        return cell is None or cell is not_available or cell != cell  # noqa: PLR0124 - NaN, NaT

    known: dict[Any, int] = {}
    codes = [-1 if is_missing(cell) else known.setdefault(cell, len(known)) for cell in cells]
    return from_distinct_cells(np.array(codes, dtype=np.intp), list(known))


def doubles(array: NDArray[Any]) -> Array:
    if is_plain(array, array.ndim):
        return array
    if array.dtype.kind in "iu":
        check_distinct(array)
    result = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    return np.require(result, requirements=["ALIGNED", "ENSUREARRAY"])


def from_numpy(values: Any) -> Column:
    array = np.atleast_1d(values)
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        # NumPy would have turned any number or NaN among the text into text.
        array = np.array(values, dtype=object, ndmin=1)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"it must have one dimension, but its shape is {array.shape}")
    array = array.reshape(len(array))
    if array.dtype.kind in "biuf":
        return Column(doubles(array))
    if array.dtype.kind in "OUT":
        return from_objects(array.tolist())
    raise refuse(array.dtype)


def from_pandas(series: Any) -> Column:
    if is_plain(values := series.values, 1):
        return Column(values)
    if series.dtype.name == "category":
        return coded(series.cat.codes.to_numpy(), series.cat.categories, categorical=True)
    if series.dtype.kind in "mMc":
        raise refuse(series.dtype)
    if series.dtype.kind in "iu":
        check_distinct(series.dropna().to_numpy())
    if series.dtype.kind in "biuf":
        return Column(doubles(series.to_numpy(dtype=np.float64, na_value=np.nan)))
    codes, cells = series.factorize()
    return from_distinct_cells(codes, list(cells))


def from_polars(series: Any) -> Column:
    polars = sys.modules["polars"]
    kind = series.dtype
    if kind == polars.Enum:
        return coded(series.to_physical().to_numpy(), kind.categories, categorical=True)
    if kind in (polars.String, polars.Categorical):
        text = series.cast(polars.String)
        levels = text.drop_nulls().unique().sort()
        codes = text.cast(polars.Enum(levels)).to_physical().to_numpy()
        return coded(codes, levels, categorical=kind == polars.Categorical)
    if kind.is_integer():
        check_distinct(series.drop_nulls().to_numpy())
    if kind.is_numeric() or kind in (polars.Boolean, polars.Null):
        return Column(series.cast(polars.Float64).to_numpy())
    raise refuse(kind)


def read_column(values: Any, name: str) -> Column:
    if is_plain(values, 1):
        return Column(values)
    try:
        if comes_from("pandas", values, "Series"):
            return from_pandas(values)
        if comes_from("pandas", values, "Categorical", "Index"):
            return from_pandas(sys.modules["pandas"].Series(values))
        if comes_from("polars", values, "Series"):
            return from_polars(values)
        return from_numpy(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name}: {error}") from None


def is_plain(values: Any, dimensions: int) -> bool:
    """The usual case, which small fits need to be quick."""
    return (
        type(values) is np.ndarray
        and values.ndim == dimensions
        and values.dtype == DOUBLE
        and values.flags.aligned
    )


def vector(values: Any, name: str) -> Array:
    if is_plain(values, 1):
        return values  # type: ignore[no-any-return]
    column = read_column(values, name)
    if column.levels:
        raise InputError(f"{name}: it holds text or categories, and not numbers")
    return column.values


def matrix(values: Any) -> Array:
    if is_plain(values, 2):
        return values  # type: ignore[no-any-return]
    if np.ndim(values) < 2 and not hasattr(values, "toarray"):
        return vector(values, "X")[:, np.newaxis]
    array = np.asanyarray(values)
    if array.ndim != 2:
        raise InputError("X must be a dense array with one or two dimensions")
    if array.dtype.kind in "biuf":
        return doubles(array)
    return np.column_stack([vector(x, f"column {j} of X") for j, x in enumerate(array.T)])
