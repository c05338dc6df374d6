import numpy as np
import pytest


@pytest.fixture
def columns():
    """y = 1 + 2 x + (0, 1, -1 by group) + t noise, with a flag and a count that play no part."""
    random = np.random.default_rng(1)
    rows = 300
    x = random.normal(size=rows)
    codes = np.arange(rows) % 3
    return {
        "y": 1 + 2 * x + np.array([0, 1, -1])[codes] + random.standard_t(3, rows),
        "x": x,
        "group": np.array(["a", "b", "c"])[codes],
        "flag": random.random(rows) < 0.4,
        "count": random.integers(1, 5, rows),
    }


@pytest.fixture
def arrays():
    random = np.random.default_rng(2)
    x = random.normal(size=(200, 3))
    return x, 1 + x @ [2, -1, 0.5] + random.standard_t(3, 200)


@pytest.fixture
def least_squares():
    def solve(y, *regressors):
        return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *regressors]), y, rcond=None)[0]

    return solve
