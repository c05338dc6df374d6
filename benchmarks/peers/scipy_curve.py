"""a * exp(-b * x) + c under Cauchy noise of a known scale, with a hand-written Jacobian."""

import numpy as np
from scipy.optimize import least_squares

from . import Array, Fit

PACKAGES = ("scipy", "numpy")

START = (1, 1, 0)
SCALE = 0.1


def prepare(x: Array, y: Array) -> Fit:
    time = np.ascontiguousarray(x[:, 1])

    def residuals(p: Array) -> Array:
        return np.asarray(p[0] * np.exp(-p[1] * time) + p[2] - y)

    def jacobian(p: Array) -> Array:
        columns = np.empty((3, len(time)))
        np.exp(-p[1] * time, out=columns[0])
        np.multiply(columns[0], -p[0] * time, out=columns[1])
        columns[2] = 1
        return columns.T

    return lambda: {
        "estimates": least_squares(residuals, START, jacobian, loss="cauchy", f_scale=SCALE).x
    }
