"""Least squares by LAPACK's singular value decomposition."""

import numpy as np

from . import Array, Fit

PACKAGES = ("numpy",)


def prepare(x: Array, y: Array) -> Fit:
    return lambda: {"estimates": np.linalg.lstsq(x, y, rcond=None)[0]}
