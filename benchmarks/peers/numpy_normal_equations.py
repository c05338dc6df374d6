"""Least squares at its fastest, and unstable: the condition number is squared."""

import numpy as np

from . import Array, Fit

PACKAGES = ("numpy",)


def prepare(x: Array, y: Array) -> Fit:
    return lambda: {"estimates": np.linalg.solve(x.T @ x, x.T @ y)}
