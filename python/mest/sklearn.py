"""mest as a scikit-learn regressor, for pipelines and searches."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._columns import Array
from ._core import InputError
from ._fit import fit
from ._losses import LossLike, core_loss

# Rows are repeated in memory, up to 2 GB of them.
MOST_REPEATED_VALUES = 2**28


def read_counts(sample_weight: ArrayLike, rows: int) -> Array:
    given = np.asarray(sample_weight)
    counts: Array = check_array(
        np.full(rows, given) if given.ndim == 0 else given,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if counts.shape != (rows,):
        raise InputError(f"there are {rows} rows, but sample_weight has the shape {counts.shape}")
    if not counts.any():
        raise InputError("every sample_weight is zero")
    return counts


def as_precisions(counts: Array, loss: LossLike, why: str) -> Array:
    """Precision w multiplies u by sqrt(w), which is to count the row only if rho is a power of u."""
    power = core_loss(loss).power
    if power is None:
        raise InputError(
            f"sample_weight is a count of repeats, but {why}. Only least-squares and quantile "
            "losses can take such counts. For precisions, use mest.fit(..., weights=...)."
        )
    return (counts / counts.max()) ** (2 / power)  # type: ignore[no-any-return]


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A linear model under any of mest's losses. The parameters are those of mest.fit.

    After fit, `coef_` and `intercept_` are the estimates, with 0 for an aliased column. `fit_` is
    the mest.Fit, or None where it would have no true standard errors: with fractions in
    sample_weight, or fewer rows than coefficients.
    """

    def __init__(
        self,
        loss: LossLike = "gaussian",
        *,
        fit_intercept: bool = True,
        solver: str = "auto",
        covariance: str = "auto",
        threads: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.covariance = covariance
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`sample_weight` counts how often each row occurs. It is not mest.fit's `weights`."""
        x, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        size = x.shape[1] + bool(self.fit_intercept)
        counts = np.ones(len(x)) if sample_weight is None else read_counts(sample_weight, len(x))
        precisions = None
        if not np.array_equal(counts, np.round(counts)):
            precisions = as_precisions(counts, self.loss, "it has fractions")
        elif counts.sum() * size > max(MOST_REPEATED_VALUES, len(x) * size):
            precisions = as_precisions(counts, self.loss, "so many would take over 2 GB")
        if precisions is not None:
            counts = np.sign(counts)

        # scikit-learn expects a fit even of fewer rows than columns. To repeat them all changes no
        # estimate, and lets the core alias the columns that are too many.
        copies = math.ceil(size / counts.sum())
        if np.any(copies * counts != 1):
            rows = np.repeat(np.arange(len(x)), copies * counts.astype(np.intp))
            x, response = x[rows], response[rows]
            precisions = None if precisions is None else precisions[rows]
        result = fit(
            x,
            response,
            self.loss,
            weights=precisions,
            intercept=self.fit_intercept,
            solver=self.solver,
            covariance=self.covariance,
            threads=self.threads,
            seed=self.seed,
        )
        estimates = np.where(np.isnan(result.estimates) & result.converged, 0, result.estimates)
        self.intercept_ = float(estimates[0]) if self.fit_intercept else 0.0
        self.coef_ = estimates[size - x.shape[1] :]
        self.fit_ = result if precisions is None and copies == 1 else None
        return self

    def predict(self, X: Any) -> Array:
        """The fitted value of each row."""
        check_is_fitted(self)
        x: Array = validate_data(self, X, dtype=np.float64, reset=False)
        return x @ self.coef_ + self.intercept_
