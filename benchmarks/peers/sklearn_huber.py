"""scikit-learn's Huber regression, with no penalty and no scan of the input for NaN."""

import sklearn
from sklearn.linear_model import HuberRegressor

from . import Array, Fit

PACKAGES = ("scikit-learn", "scipy", "numpy")


def prepare(x: Array, y: Array) -> Fit:
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    model = HuberRegressor(epsilon=1.345, alpha=0, fit_intercept=False, max_iter=1000)
    return lambda: {"estimates": model.fit(x, y).coef_}
