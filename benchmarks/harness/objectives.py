"""Each fit's objective, computed here so that no contender is the judge of its own answer."""

import math
from collections.abc import Callable

import numpy as np
from scipy import stats

from .contender import Answer
from .data import Array

# From an answer's residuals, the answer, and mest's scale.
Objective = Callable[[Array, Answer, float], float]

HUBER_K = 1.345
TUKEY_C = 4.685061


def gaussian(residuals: Array, _answer: Answer, _scale: float) -> float:
    return len(residuals) / 2 * (math.log(2 * math.pi * np.mean(residuals**2)) + 1)


def laplace(residuals: Array, _answer: Answer, _scale: float) -> float:
    return len(residuals) * (math.log(2 * np.mean(np.abs(residuals))) + 1)


def quantile(tau: float) -> Objective:
    def objective(residuals: Array, _answer: Answer, _scale: float) -> float:
        scale = np.mean(residuals * (tau - (residuals < 0)))
        return len(residuals) * (math.log(scale / (tau * (1 - tau))) + 1)

    return objective


def huber(residuals: Array, _answer: Answer, scale: float) -> float:
    """Sums of rho compare only at one scale, so every answer is judged at the same."""
    size = np.abs(residuals) / scale
    return float(np.sum(np.where(size <= HUBER_K, size**2 / 2, HUBER_K * (size - HUBER_K / 2))))


def tukey(residuals: Array, _answer: Answer, scale: float) -> float:
    inside = np.minimum((residuals / (TUKEY_C * scale)) ** 2, 1)
    return float(TUKEY_C**2 / 6 * np.sum(1 - (1 - inside) ** 3))


def likelihood(log_density: Callable[..., Array]) -> Objective:
    """At the answer's own scale and shapes, or at mest's scale if that is known."""

    def objective(residuals: Array, answer: Answer, known_scale: float) -> float:
        scale = answer.fields.get("scale", known_scale)
        logs = log_density(residuals / scale, *answer.fields.get("shapes", {}).values())
        return len(residuals) * math.log(scale) - float(np.sum(logs))

    return objective


def contaminated_normal(u: Array, eps: float, k: float) -> Array:
    narrow, wide = stats.norm.logpdf(u), stats.norm.logpdf(u, scale=k)
    return np.asarray(np.logaddexp(math.log1p(-eps) + narrow, math.log(eps) + wide))


LOG_DENSITIES: dict[str, Callable[..., Array]] = {
    "student_t": stats.t.logpdf,
    "cauchy": stats.cauchy.logpdf,
    "logistic": stats.logistic.logpdf,
    "gumbel": stats.gumbel_r.logpdf,
    "generalized_normal": stats.gennorm.logpdf,
    "skew_normal": stats.skewnorm.logpdf,
    "contaminated_normal": contaminated_normal,
}
