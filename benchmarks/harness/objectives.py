"""Each fit's objective, computed here so that no contender is the judge of its own answer."""

import math
from collections.abc import Callable

import numpy as np

from .contender import Answer
from .data import Array

# From an answer's residuals, the answer, and the robust scale of mest's residuals.
Objective = Callable[[Array, Answer, float], float]

HUBER_K = 1.345


def robust_scale(residuals: Array) -> float:
    return float(np.median(np.abs(residuals))) / 0.6744897501960817


def gaussian(residuals: Array, _answer: Answer, _scale: float) -> float:
    return len(residuals) / 2 * (math.log(2 * math.pi * np.mean(residuals**2)) + 1)


def laplace(residuals: Array, _answer: Answer, _scale: float) -> float:
    return len(residuals) * (math.log(2 * np.mean(np.abs(residuals))) + 1)


def huber(residuals: Array, _answer: Answer, scale: float) -> float:
    """Sums of rho compare only at one scale, so every answer is judged at the same."""
    size = np.abs(residuals) / scale
    return float(np.sum(np.where(size <= HUBER_K, size**2 / 2, HUBER_K * (size - HUBER_K / 2))))


def student_t(residuals: Array, answer: Answer, _scale: float) -> float:
    df = answer.fields["shapes"]["df"]
    width = df * answer.fields["scale"] ** 2
    normaliser = math.lgamma(df / 2) - math.lgamma((df + 1) / 2) + math.log(math.pi * width) / 2
    return float(np.sum((df + 1) / 2 * np.log1p(residuals**2 / width) + normaliser))
