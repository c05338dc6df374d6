"""Options, results, saving, warnings, threads and Ctrl-C."""

import copy
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import mest
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats


def test_the_results_of_least_squares_are_the_textbook_ones(columns):
    x, y = columns["x"], columns["y"]
    fit = mest.fit(columns, "y ~ x")
    line = stats.linregress(x, y)
    assert type(fit.coefficients["x"]) is float
    assert_allclose(fit.coefficients["x"], line.slope)
    assert_allclose(fit.std_errors["x"], line.stderr)
    assert_allclose(np.sqrt(np.diag(fit.covariance)), [line.intercept_stderr, line.stderr])
    assert_allclose(fit.log_likelihood, stats.norm(0, fit.scale).logpdf(fit.residuals).sum())
    assert_allclose(fit.table.to_pandas().set_index("name").p_value["x"], line.pvalue)

    new = fit.predict_intervals({"x": x.mean()}, level=0.9)
    spread = np.sqrt(np.sum(fit.residuals**2) / 298)
    multiple = stats.t(298).ppf(0.95)
    assert_allclose(new["mean_upper"], y.mean() + multiple * spread / np.sqrt(300))
    assert_allclose(new["lower"], y.mean() - multiple * spread * np.sqrt(1 + 1 / 300))


def test_student_t_has_scipy_s_likelihood_and_law(columns):
    fit = mest.fit(columns, "y ~ x + group", loss="student_t")
    law = stats.t(fit.shapes["df"])
    assert_allclose(
        fit.log_likelihood, np.sum(law.logpdf(fit.residuals / fit.scale) - np.log(fit.scale))
    )
    u = np.array([[-3.0, 0.5], [1, 40]])
    assert_allclose(fit.fitted_loss.density(u), law.pdf(u))
    assert_allclose(fit.fitted_loss.cdf(u), law.cdf(u))
    assert_allclose(fit.fitted_loss.quantile(0.99), law.ppf(0.99))
    assert fit.table.to_polars()["part"].to_list() == ["coefficient"] * 4 + ["shape"]


def test_weights_are_precisions_by_name_or_as_an_array(columns):
    x, y, root = columns["x"], columns["y"], np.sqrt(columns["count"])
    expected = np.polyfit(x, y, 1, w=root)[::-1]
    assert_allclose(mest.fit(columns, "y ~ x", weights="count").estimates, expected)
    assert_allclose(mest.fit(x, y, weights=list(columns["count"])).estimates, expected)
    assert_allclose(mest.fit(columns, "y ~ x", sigma=1 / root).estimates, expected)


def test_clusters_may_be_any_labels(columns):
    by_name = mest.fit(columns, "y ~ x", covariance="cluster(group)")
    for cluster in ("group", columns["group"], np.arange(300) % 3):
        assert_allclose(mest.fit(columns, "y ~ x", cluster=cluster).covariance, by_name.covariance)


def test_a_scale_model_of_groups_gives_each_its_own_spread(columns):
    fit = mest.fit(columns, "y ~ group", scale_model="~ group")
    spread = columns["y"][columns["group"] == "a"].std()
    assert_allclose(np.exp(fit.scale_coefficients["(Intercept)"]), spread)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"wieghts": "count"}, TypeError, "Did you mean `weights`"),
        ({"threads": "two"}, TypeError, "`threads` cannot be 'two'"),
        ({"seed": -1}, TypeError, "`seed` cannot be -1"),
        ({"loss": 3}, TypeError, "a loss is a name"),
        ({"loss": "student_t(df=-2)"}, ValueError, "df is -2"),
        ({"weights": [1, 2]}, ValueError, "300 rows, but 2 values"),
        ({"intercept": False}, ValueError, "- 1"),
    ],
)
def test_bad_options_are_named(options, error, message, columns):
    with pytest.raises(error, match=message):
        mest.fit(columns, "y ~ x", **options)


def test_warnings_point_at_the_caller(columns):
    with pytest.warns(mest.FitWarning, match="twin") as caught:
        fit = mest.fit(columns | {"twin": columns["x"]}, "y ~ x + twin")
    assert caught[0].filename == __file__
    assert np.isnan(fit.coefficients["twin"])
    with pytest.warns(mest.ConvergenceWarning):
        assert not mest.fit(columns, "y ~ x", "student_t", max_iterations=1).converged


def test_names_stay_text_in_a_notebook(columns):
    fit = mest.fit({"y": columns["y"], "<script>": columns["x"]}, "y ~ `<script>`")
    assert "<table>" in fit._repr_html_()
    assert (
        "<script>"
        not in fit._repr_html_()
        + fit.report({"y": columns["y"], "<script>": columns["x"]})._repr_html_()
    )
    assert "<script>" in str(fit)


@pytest.mark.parametrize("loss", ["student_t", "tukey", lambda u: np.logaddexp(u, -u)])
def test_pickled_and_saved_fits_predict_the_same_bits(loss, columns, tmp_path):
    fit = mest.fit(columns, "y ~ x * group", loss)
    fit.save(tmp_path / "model.json")
    pickled = pickle.loads(pickle.dumps(fit))
    for twin in (pickled, copy.deepcopy(fit), mest.load(tmp_path / "model.json")):
        pd.testing.assert_frame_equal(
            twin.predict_intervals(columns).to_pandas(),
            fit.predict_intervals(columns).to_pandas(),
            check_exact=True,
        )
    assert_array_equal(pickled.residuals, fit.residuals)
    assert str(pickled) == str(fit)


def test_an_error_can_cross_between_processes():
    assert type(pickle.loads(pickle.dumps(mest.InputError("why")))) is mest.InputError


def test_fits_on_several_threads_agree(arrays):
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda _: mest.fit(*arrays, "student_t"), range(16)))
    for fit in fits:
        assert_array_equal(fit.estimates, fits[0].estimates)


ENDLESS = {"covariance": "bootstrap", "replications": 1_000_000}
LONG_CALLS = {
    "fit": lambda x, y: mest.fit(x, y, "student_t", **ENDLESS),
    "compare": lambda x, y: mest.compare(x, y, ["student_t", "cauchy"], **ENDLESS),
    "simulate": lambda *_: mest.simulate(
        sizes=[5000],
        coefficients=[1, 2],
        noise=["gaussian"],
        estimators=["tukey"],
        replications=1_000_000,
    ),
}


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_stops_a_long_call(call, arrays):
    x, y = np.tile(arrays[0], (20, 1)), np.tile(arrays[1], 20)
    # The timer's thread can run only if the call has let go of the GIL.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    began = time.monotonic()
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call(x, y)
    signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - began < 20  # Left alone, each takes many minutes.
    assert mest.fit(x, y).converged


def test_numpy_is_all_that_is_imported():
    script = """
import sys, mest
mest.fit({"y": [1, 2, 4, 3], "g": ["a", "b", "a", "b"]}, "y ~ g")
assert not {"pandas", "polars", "scipy", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
