"""Frames, arrays and their kinds of column."""

import datetime
import decimal
import tracemalloc

import mest
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def structured(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


FRAMES = {
    "dict": dict,
    "lists": lambda columns: {name: values.tolist() for name, values in columns.items()},
    "structured": structured,
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas objects": lambda columns: pd.DataFrame(columns).astype(object),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_every_kind_of_frame_gives_least_squares(make, columns, least_squares):
    y, x, group, flag, count = columns.values()
    fit = mest.fit(make(columns), "y ~ x + group + flag + count")
    assert list(fit.coefficients) == ["(Intercept)", "x", "groupb", "groupc", "flag", "count"]
    assert_allclose(fit.estimates, least_squares(y, x, group == "b", group == "c", flag, count))
    assert_allclose(fit.predict(make(columns)), y - fit.residuals)


@pytest.mark.parametrize("name", ["x", "group", "flag", "count"])
@pytest.mark.parametrize(
    "make",
    [dict, pd.DataFrame, pl.DataFrame, lambda cells: pd.DataFrame(cells).convert_dtypes()],
    ids=["lists", "pandas", "polars", "pandas nullable"],
)
def test_a_missing_value_drops_its_row(make, name, columns):
    cells = FRAMES["lists"](columns)
    cells[name][7] = None
    fit = mest.fit(make(cells), "y ~ .")
    without = mest.fit({key: np.delete(values, 7) for key, values in columns.items()}, "y ~ .")
    assert fit.rows_dropped == 1
    assert_allclose(fit.estimates, without.estimates)
    assert np.flatnonzero(np.isnan(fit.predict(make(cells)))).tolist() == [7]


def test_masked_values_and_nan_among_text_are_missing(columns):
    columns["x"] = np.ma.masked_array(columns["x"], np.arange(300) == 3)
    columns["group"] = [np.nan, *columns["group"][1:].tolist()]
    assert mest.fit(columns, "y ~ x + group").rows_dropped == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda cells, order: pd.Categorical(cells, order),
        lambda cells, order: pl.Series(cells, dtype=pl.Enum(order)),
    ],
    ids=["pandas", "polars"],
)
def test_the_first_category_in_use_is_the_baseline(make, columns, least_squares):
    group = columns["group"]
    fit = mest.fit(columns | {"group": make(group, ["unused", "c", "a", "b"])}, "y ~ group")
    assert list(fit.coefficients) == ["(Intercept)", "groupa", "groupb"]
    assert_allclose(fit.estimates, least_squares(columns["y"], group == "a", group == "b"))
    assert_allclose(fit.predict({"group": ["c"]}), fit.estimates[0])


def test_categories_that_are_numbers_stay_a_factor(columns):
    frame = pd.DataFrame(columns).astype({"count": "category"})
    fit = mest.fit(frame, "y ~ count")
    assert list(fit.coefficients) == ["(Intercept)", "count2", "count3", "count4"]
    expected = frame.y[columns["count"] == 3].mean()
    for new in ([3], [3.0], pd.Categorical([3.0])):
        assert_allclose(fit.predict({"count": new}), expected)


def test_decimals_are_numbers(columns):
    cells = [decimal.Decimal(int(count)) / 4 for count in columns["count"]]
    expected = mest.fit(columns, "y ~ I(count / 4)").estimates
    for make in (dict, pd.DataFrame, pl.DataFrame):
        assert_allclose(
            mest.fit(make({"y": columns["y"], "d": cells}), "y ~ d").estimates, expected
        )


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame])
def test_a_column_that_cannot_be_read_matters_only_if_it_is_used(make, columns):
    columns["day"] = [datetime.date(2020, 1, 1 + row % 28) for row in range(300)]
    columns["id"] = 2**60 + np.arange(300) // 2
    assert mest.fit(make(columns), "y ~ x").converged
    with pytest.raises(mest.InputError, match="column `day`: it holds (?i:date)"):
        mest.fit(make(columns), "y ~ day")
    with pytest.raises(mest.InputError, match="column `id`.*too large"):
        mest.fit(make(columns), "y ~ x", cluster="id")


@pytest.mark.parametrize(
    ("data", "target", "message"),
    [
        ({"y": [1, 2, 4], "x": [1, "two", 3]}, "y ~ x", "`x`.*'two' in row 1"),
        ({"y": [1, 2, 4], "x": [1, 2]}, "y ~ x", "`x` has 2 rows"),
        ({"y": [1, 2, 4], "x": [1, 2, np.inf]}, "y ~ x", "row 2, column `x`"),
        ({"y": [1, 2, 4], "height": [1, 2, 3]}, "y ~ heigth", "Did you mean `height`"),
        ({"y": [1, 2, 4], "x": [1j, 2, 3]}, "y ~ x", "complex"),
        ({}, "y ~ x", "no columns"),
        (pd.DataFrame(np.eye(3), columns=["y", "x", "x"]), "y ~ x", "two columns named `x`"),
        (pl.LazyFrame({"y": [1.0]}), "y ~ 1", "collect"),
        (np.ones((3, 1)), np.ones(4), "3 rows, but the response has 4"),
        (np.ones((3, 1)), np.ones((3, 2)), "y: it must have one dimension"),
        (np.ones((3, 1, 1)), np.ones(3), "one or two dimensions"),
        (np.array([["a"], ["b"]]), np.ones(2), "holds text"),
    ],
)
def test_bad_data_is_named(data, target, message):
    with pytest.raises(mest.InputError, match=message):
        mest.fit(data, target)


def test_pandas_objects_with_other_indexes_are_not_paired(columns):
    frame = pd.DataFrame(columns)
    shuffled = frame.sample(frac=1, random_state=1)
    for call in (
        lambda: mest.fit(frame[["x"]], shuffled.y),
        lambda: mest.fit(frame.x, shuffled.y),
        lambda: mest.fit(frame, "y ~ x", weights=shuffled["count"]),
        lambda: mest.fit({"x": frame.x, "y": shuffled.y}, "y ~ x"),
    ):
        with pytest.raises(mest.InputError, match="different indexes"):
            call()


def unaligned(array):
    copy = np.frombuffer(bytearray(array.nbytes + 1), offset=1).reshape(array.shape)
    copy[...] = array
    return copy


LAYOUTS = {
    "by row": np.ascontiguousarray,
    "by column": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=0)[::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(">f8"),
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_arrays_in_any_layout(layout, arrays, least_squares):
    x, y = arrays
    fit = mest.fit(layout(x), layout(y))
    assert_allclose(fit.estimates, least_squares(y, x))
    assert_allclose(fit.predict(layout(x)), y - fit.residuals)
    assert_allclose(mest.fit(layout(x), layout(y), "huber").scale, mest.fit(x, y, "huber").scale)


def test_a_broadcast_column_is_a_constant(arrays):
    _, y = arrays
    assert_allclose(mest.fit(np.broadcast_to(2.0, 200), y, intercept=False).estimates, y.mean() / 2)


@pytest.mark.parametrize("kind", ["C", "F", "dict", "pandas", "polars"])
def test_doubles_are_not_copied(kind):
    values = np.random.default_rng(3).normal(size=(100_000, 3))
    if kind in "CF":
        arguments = np.array(values[:, 1:], order=kind), values[:, 0].copy()
    else:
        arguments = FRAMES[kind](dict(zip("yab", values.T.copy(), strict=True))), "y ~ ."
    tracemalloc.start()
    mest.fit(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values[:, 0].nbytes / 4


def test_a_frame_as_x_keeps_its_names_and_factors(columns):
    frame = pd.DataFrame(columns).rename(columns={"x": "y"} | {"y": "the response"})
    fit = mest.fit(frame[["y", "group"]], columns["y"])
    assert list(fit.coefficients) == ["(Intercept)", "y", "groupb", "groupc"]
    assert_array_equal(fit.estimates, mest.fit(columns, "y ~ x + group").estimates)
    assert_allclose(fit.predict(frame[["group", "y"]]), columns["y"] - fit.residuals)
    named = mest.fit(frame[["y"]], frame["the response"], intercept=False)
    assert named.formula == "`the response` ~ . - 1"


def test_an_array_fit_takes_its_own_names_from_a_frame():
    x = np.random.default_rng(1).normal(size=(30, 2))
    fit = mest.fit(x, x @ [1.0, 5.0] + np.sin(np.arange(30)))
    assert_allclose(fit.predict({"x2": x[:, 1], "x1": x[:, 0]}), fit.predict(x))


def test_a_models_parameter_may_share_its_name_with_an_unused_column():
    x = np.arange(10.0)
    data = {"x": x, "b": -x, "y": 2 * x + np.cos(x)}
    fit = mest.fit(data, "y", model=lambda d, a, b: a * d["x"] + b, start={"a": 1, "b": 1})
    assert_allclose(fit.estimates, np.polyfit(x, data["y"], 1))
