"""The L-BFGS-B search that the SciPy and JAX peers share."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from . import Answer, Array

# From (coefficients, log scale, log df) to the mean negative log-likelihood and its gradient.
Likelihood = Callable[[Array], tuple[float, Array]]

STARTING_DF = 5.0


def search(x: Array, y: Array, likelihood: Likelihood) -> Answer:
    """Start from least squares, and whiten the coefficients by its Cholesky factor.

    That costs one small product an iteration. Without it, correlated or off-centre columns take
    several times the iterations, or stop the search short of the optimum.
    """
    rows, columns = x.shape
    inverse_root = lapack.dtrtri(np.linalg.cholesky(x.T @ x / rows).T)[0]
    least_squares = inverse_root @ (inverse_root.T @ (x.T @ y / rows))
    scale = np.std(y - x @ least_squares) * np.sqrt(1 - 2 / STARTING_DF)
    start = np.append(least_squares, np.log([scale, STARTING_DF]))
    basis = np.eye(columns + 2)
    basis[:columns, :columns] = scale * inverse_root

    def whitened(step: Array) -> tuple[float, Array]:
        value, gradient = likelihood(start + basis @ step)
        return value, gradient @ basis

    found = start + basis @ minimize(whitened, np.zeros_like(start), jac=True, method="L-BFGS-B").x
    scale, df = np.exp(found[-2:])
    return {"estimates": found[:-2], "scale": scale, "shapes": {"df": df}}
