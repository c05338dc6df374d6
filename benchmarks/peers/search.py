"""The L-BFGS-B search that the SciPy and JAX peers share."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from . import Answer, Array

# From (coefficients, log scale, mapped shapes) to the mean negative log-likelihood and its gradient.
Likelihood = Callable[[Array], tuple[float, Array]]

# Each shape's start and its map from the real line.
Shapes = dict[str, tuple[float, Callable[[float], float]]]

STUDENT_T: Shapes = {"df": (math.log(5), math.exp)}


def search(x: Array, y: Array, likelihood: Likelihood, shapes: Shapes) -> Answer:
    """Start from least squares, and whiten the coefficients by its Cholesky factor.

    That costs one small product an iteration. Without it, correlated or off-centre columns take
    several times the iterations, or stop the search short of the optimum.
    """
    rows, columns = x.shape
    inverse_root = lapack.dtrtri(np.linalg.cholesky(x.T @ x / rows).T)[0]
    least_squares = inverse_root @ (inverse_root.T @ (x.T @ y / rows))
    residuals = y - x @ least_squares
    scale = np.median(np.abs(residuals[:: 1 + rows // 1000])) / 0.7
    start = np.append(least_squares, [np.log(scale), *(first for first, _ in shapes.values())])
    basis = np.eye(len(start))
    basis[:columns, :columns] = scale * inverse_root

    def whitened(step: Array) -> tuple[float, Array]:
        value, gradient = likelihood(start + basis @ step)
        return value, gradient @ basis

    found = start + basis @ minimize(whitened, np.zeros_like(start), jac=True, method="L-BFGS-B").x
    mapped = zip(shapes.items(), found[columns + 1 :], strict=True)
    values = {name: to_shape(value) for (name, (_, to_shape)), value in mapped}
    return {"estimates": found[:columns], "scale": math.exp(found[columns]), "shapes": values}
