"""Decides whether the answers agree and, where they do not, who is wrong."""

import math

import numpy as np

from .contender import Answer
from .data import Data
from .fits import Fit

# Relative to the objective: room for rounding, and for a normaliser that was found by quadrature.
ROUNDING = 1e-11
REPORTING_TOLERANCE = 1e-8
LEAST_CAP = 1e4


class MestError(Exception):
    """mest failed or gave a wrong answer, so its time means nothing."""


class Referee:
    def __init__(self, data: Data, fit: Fit, mest: Answer) -> None:
        self._data = data
        self._fit = fit
        self._residuals = data.y - fit.model(data.x, mest.estimates)
        self._scale = float(mest.fields["scale"])
        self._spread = (
            float(np.median(np.abs(self._residuals - np.median(self._residuals)))) / 0.6745
        )
        self._optimum = fit.objective(self._residuals, mest, self._scale)
        # A shape that runs to infinity stops at a cap, which a peer may pass.
        largest = max((abs(value) for value in mest.fields["shapes"].values()), default=0)
        self._cap = data.size.rows / largest if largest >= LEAST_CAP else 0
        reported = mest.fields["objective"]
        if not math.isclose(reported, self._optimum, rel_tol=REPORTING_TOLERANCE):
            raise MestError(f"it reports an objective of {reported}, not {self._optimum}")

    def gap(self, name: str, answer: Answer) -> float:
        """Return how far an answer is from mest's, in standard errors for each coefficient.

        It is read from the fitted values, so units and offsets do not matter, or from the objective
        if that is worse, which catches a wrong scale or shape: k standard errors cost k^2 / 2.
        """
        if not np.all(np.isfinite(answer.estimates)):
            return math.inf
        residuals = self._data.y - self._fit.model(self._data.x, answer.estimates)
        excess = self._fit.objective(residuals, answer, self._scale) - self._optimum
        rounding = ROUNDING * abs(self._optimum) + self._cap
        if excess < -rounding:
            raise MestError(f"{name} found an objective that is lower by {-excess:.3g}")
        squared_distance = float(np.sum((residuals - self._residuals) ** 2)) / self._spread**2
        return math.sqrt(max(squared_distance, 2 * (excess - rounding)) / self._data.size.columns)
