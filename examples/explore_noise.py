"""Explore a noise model that mest does not have: write it, check it, and rank it.

The sinh-arcsinh law (Jones and Pewsey, 2009) bends a normal one. `skew` leans it to one side, and a
`tail` below 1 makes its tails heavier.
"""

from typing import Any

import mest
import numpy as np


def sinh_arcsinh(u: Any, skew: Any, tail: Any) -> Any:
    """Minus the log-density, up to a term free of u: mest finds that term itself."""
    z = np.sinh(tail * np.arcsinh(u) - skew)
    return (z**2 - np.log1p(z**2) + np.log1p(u**2)) / 2


noise = mest.noise_model(sinh_arcsinh, skew=mest.Shape(0), tail=mest.Shape(1, above=0))
print(mest.check(noise))

x = np.linspace(0, 10, 5000)
data = {"x": x, "y": 1 + 2 * x + noise.fix(skew=0.5, tail=0.7).sample(len(x))}

ranking = mest.compare(data, "y ~ x", ["gaussian", "student_t", "skew_normal", noise])
print(ranking)
print(ranking.best)
print(ranking.best.predict_intervals({"x": [11, 12]}))
