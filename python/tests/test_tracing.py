"""Losses and models written as Python functions."""

import math
import pickle

import mest
import numpy as np
import pandas as pd
import pytest
from mest._tracing import RULES
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats


def student_t(u, df):
    return (df + 1) / 2 * np.log1p(u**2 / df)


def in_place(u):
    alias = total = u * 2
    total += 1
    return alias * u


UNARY = [
    getattr(np, name, None) or getattr(special, name)
    for name in RULES
    if getattr(getattr(np, name, None) or getattr(special, name), "nin", 0) == 1
]
FUNCTIONS = {
    **{f.__name__: f for f in UNARY if f not in (np.invert, np.arccosh)},
    "arccosh": lambda u: np.arccosh(1 + abs(u)),
    "arithmetic": lambda u: 1 - (2 - u) / (3 * u) / -u - -(u**2) + (-2) ** 2 * 2 ** -(u**2),
    "powers": lambda u: (u**2) ** 1.5 + np.float_power(-u, 3) + np.float32(0.5) * u,
    "where": lambda u: np.where((u > 0.2) & ~(u >= 0.8) | (u == -0.5), u, 7 * (u != 0.1)),
    "booleans": lambda u: 1.0 * ((u > 0) + (u > 0.2)) + (u < 0) * (u <= -0.5),
    "select": lambda u: np.select([u < 0, u < 0.5], [u * u, 3], default=u),
    "clip": lambda u: np.clip(u, -0.3, 0.3) + u.clip(max=0.2) + np.clip(u, None, np.inf),
    "extremes": lambda u: np.maximum(u, 0.2) * np.minimum(0.4, u) + np.hypot(u, 2),
    "mixture": lambda u: np.logaddexp(-(u**2), -abs(u)) + np.heaviside(u, 0.5),
    "polynomial": lambda u: np.polyval([1, -2, 3], u) + np.ones_like(u) + np.full_like(u, 4),
    "betaln": lambda u: special.betaln(u + 1, 2),
    "in place": in_place,
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_traced_function_computes_what_numpy_does(function):
    u = np.array([-0.9, -0.5, 0.1, 0.3, 0.6, 0.95])
    with np.errstate(invalid="ignore"):
        expected = function(u) * 1.0
    assert_allclose(mest.robust_loss(function).rho(u), expected, rtol=1e-13)

    # As a model it goes through the text of a formula.
    x, y = u[np.isfinite(expected)], expected[np.isfinite(expected)]
    fit = mest.fit(
        np.tile(x, 2), np.r_[y + 1, y - 1], model=lambda x, a: a + function(x), start={"a": 1}
    )
    assert_allclose(fit.predict(x), y, atol=1e-9)


def test_a_traced_noise_model_is_called_once_and_gives_the_built_in_fit(arrays):
    calls = []
    loss = mest.noise_model(
        lambda u, df: calls.append(u) or student_t(u, df), df=mest.Shape(5, above=0)
    )
    expected = mest.fit(*arrays, "student_t")
    typed = mest.noise_model("(df+1)/2 * log1p(u^2/df)", df=mest.Shape(np.float64(5), above=0))
    for each in (loss, typed, pickle.loads(pickle.dumps(loss))):
        fit = mest.fit(*arrays, each)
        assert_allclose(fit.table["estimate"], expected.table["estimate"], rtol=1e-6)
        assert_allclose(fit.covariance, expected.covariance, rtol=1e-5)
        assert_allclose(fit.log_likelihood, expected.log_likelihood, rtol=1e-10)
    assert len(calls) == 1


def test_a_plain_function_is_a_noise_model(arrays):
    free = mest.Shape(4, above=0)
    assert list(mest.fit(*arrays, lambda u, df=free: student_t(u, df)).shapes) == ["df"]
    expected = mest.fit(*arrays, "student_t(df=3)").estimates
    for loss in (lambda u, df=3: student_t(u, df), mest.noise_model(student_t, df=3)):
        assert_allclose(mest.fit(*arrays, loss).estimates, expected)
    assert_allclose(mest.fit(*arrays, np.abs).estimates, mest.fit(*arrays, "laplace").estimates)


def test_a_traced_robust_loss_gives_huber_s_fit(arrays):
    huber = mest.robust_loss(
        lambda u, k: np.where(abs(u) < k, u**2 / 2, k * abs(u) - k**2 / 2), k=2
    )
    assert_allclose(mest.fit(*arrays, huber).estimates, mest.fit(*arrays, "huber(k=2)").estimates)
    assert_array_equal(huber.psi([-5, 1, 5]), [-2, 1, 2])


def test_a_loop_that_reuses_its_results_stays_small():
    def root_by_newton(u):
        root = 1 + abs(u)
        for _ in range(60):
            root = (root + (1 + u**2) / root) / 2
        return root

    assert_allclose(mest.Loss(root_by_newton).rho(3), math.sqrt(10))
    with pytest.raises(mest.TraceError, match="too long"):
        mest.fit([1, 2], [1, 2], model=lambda x, a: root_by_newton(a * x), start={"a": 1})
    with pytest.raises(mest.TraceError, match="more than 2500"):
        mest.Loss(lambda u: sum(np.cos(k * u) for k in range(100_000)))


def masked_assignment(u):
    result = np.zeros_like(u)
    result[u > 0] = 1
    return result


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda u: u if u > 0 else -u, r"np\.where"),
        (lambda u: max(u, -u), r"np\.maximum"),
        (lambda u: (u > 0) and (u < 1), "`&`"),
        (lambda u: math.log(1 + u * u), r"np\.log for math\.log"),
        (lambda u: np.sum(u**2), "one value for each row"),
        (lambda u: (u - np.median(u)) ** 2, "one row"),
        (lambda u: np.add.reduce(u), "one row"),
        (lambda u: [abs(each) for each in u], "loops"),
        (lambda u: -stats.t.logpdf(u, 3), r"scipy\.stats"),
        (lambda u: np.asarray(u) ** 2, "Leave them out"),
        (lambda u: np.arange(3) * u, "3 values"),
        (lambda u: np.floor(u), "use: absolute"),
        (lambda u: 3.0, "must return a formula"),
        (masked_assignment, r"np\.where"),
    ],
)
def test_what_cannot_be_traced_gets_advice(function, advice):
    with pytest.raises(mest.TraceError, match=advice):
        mest.noise_model(function)


def test_an_argument_with_no_value_gets_advice(arrays):
    with pytest.raises(mest.InputError, match=r"df=mest\.Shape"):
        mest.fit(*arrays, student_t)


def test_a_model_gives_curve_fit_s_answer_on_any_form_of_data(tmp_path):
    def decay(t, height, rate):
        return height * np.exp(-rate * t)

    t = np.linspace(0, 5, 50)
    y = decay(t, 3, 0.7) + np.random.default_rng(4).normal(0, 0.05, 50)
    expected, covariance = optimize.curve_fit(decay, t, y, [1, 1], xtol=1e-14, ftol=1e-14)
    frame = pd.DataFrame({"time (s)": t, "t": t, "the y": y})
    forms = [
        (t, y, decay),
        (np.column_stack([y, t]), y, lambda x, **b: decay(x[:, 1], **b)),
        (frame, "the y", lambda rows, **b: decay(rows["time (s)"], **b)),
        (frame, y, lambda rows, **b: decay(rows.t, **b)),
        (frame, "`the y` ~ height * exp(-rate * t)", None),
    ]
    for data, target, model in forms:
        fit = mest.fit(data, target, model=model, start={"height": 1, "rate": 1})
        assert_allclose(fit.estimates, expected, rtol=1e-7)
        assert_allclose(fit.covariance, covariance, rtol=1e-5)
        fit.save(tmp_path / "model.json")
        assert_allclose(mest.load(tmp_path / "model.json").predict(data), decay(t, *fit.estimates))


def test_a_model_s_mistakes_are_named(columns):
    for model, start, message in [
        (lambda rows, a: a * rows["z"], {"a": 1}, "no column `z`"),
        (lambda rows, x: x * rows["x"], {"x": 1}, "`x` is both a parameter and a column"),
        (lambda rows, a: a * rows["x"], None, "needs a start"),
    ]:
        with pytest.raises(mest.InputError, match=message):
            mest.fit(columns, "y", model=model, start=start)
