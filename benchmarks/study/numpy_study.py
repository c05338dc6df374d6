"""study.toml with NumPy, SciPy and statsmodels: `numpy_study.py REPLICATIONS WORKERS`.

It prints the seconds taken, without the imports, and each estimator's RMSE and coverage.
Its intervals are all Wald's, which cost less than the profiles that mest gives for student_t.
"""

import json
import math
import multiprocessing
import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.robust.robust_linear_model import RLM

Array = NDArray[np.float64]
Estimates = tuple[Array, Array]  # The coefficients and their standard errors.

ROWS = 200
TRUTH = np.array([1, 2, -1, 0.5])
TRUE_DF = 4
CRITICAL = stats.t.ppf(0.975, ROWS - len(TRUTH))


def gaussian(x: Array, y: Array) -> Estimates:
    inverse = np.linalg.inv(x.T @ x)
    estimates = inverse @ (x.T @ y)
    residuals = y - x @ estimates
    return estimates, np.sqrt(inverse.diagonal() * (residuals @ residuals) / (ROWS - len(TRUTH)))


def laplace(x: Array, y: Array) -> Estimates:
    fit = QuantReg(y, x).fit(0.5)
    return fit.params, fit.bse


def huber(x: Array, y: Array) -> Estimates:
    fit = RLM(y, x).fit()
    return fit.params, fit.bse


def student_t(x: Array, y: Array) -> Estimates:
    """L-BFGS-B from least squares, in the coefficients, log scale and log df, with a gradient."""

    def likelihood(parameters: Array) -> tuple[float, Array]:
        scale, df = np.exp(parameters[-2:])
        width = df * scale**2
        half = (df + 1) / 2
        residuals = y - x @ parameters[:-2]
        spread = residuals * residuals + width
        pull = residuals / spread
        mean_log = np.log(spread).sum() / ROWS - math.log(width)
        gradient = np.empty_like(parameters)
        gradient[:-2] = (pull @ x) * (-2 * half / ROWS)
        gradient[-2] = 1 - 2 * half * (pull @ residuals) / ROWS
        digammas = special.digamma(df / 2) - special.digamma(half)
        gradient[-1] = (df * (mean_log + digammas) + gradient[-2]) / 2
        normaliser = math.lgamma(df / 2) - math.lgamma(half) + math.log(math.pi * width) / 2
        return half * mean_log + normaliser, gradient

    first = np.linalg.solve(x.T @ x, x.T @ y)
    start = np.append(first, np.log([0.75 * float(np.std(y - x @ first)), 5]))
    found = optimize.minimize(likelihood, start, jac=True, method="L-BFGS-B").x
    scale, df = np.exp(found[-2:])
    # The expected information, which has a closed form.
    variance = scale**2 * (df + 3) / (df + 1)
    return found[:-2], np.sqrt(variance * np.linalg.inv(x.T @ x).diagonal())


ESTIMATORS = (gaussian, laplace, huber, student_t)


def replicate(number: int) -> Array:
    random = np.random.default_rng([1, number])
    x = np.column_stack([np.ones(ROWS), random.standard_normal((ROWS, len(TRUTH) - 1))])
    y = x @ TRUTH + random.standard_t(TRUE_DF, ROWS)
    return np.array([estimator(x, y) for estimator in ESTIMATORS])


def main() -> None:
    replications, workers = map(int, sys.argv[1:])
    warnings.simplefilter("ignore")  # QuantReg's, when it reaches its limit on iterations.
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        fits = np.array(pool.map(replicate, range(replications), chunksize=50))
    errors = fits[:, :, 0] - TRUTH
    rmse = np.sqrt(np.mean(errors**2, axis=0))
    coverage = np.mean(np.abs(errors) <= CRITICAL * fits[:, :, 1], axis=0)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "rmse": rmse.tolist(), "coverage": coverage.tolist()}))


if __name__ == "__main__":
    main()
