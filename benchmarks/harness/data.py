"""The seeded data that every contender fits."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SEED = 1
NEIGHBOUR_CORRELATION = 0.6
NOISE_DF = 4


class Size(NamedTuple):
    rows: int
    columns: int  # The intercept is one of them.

    def __str__(self) -> str:
        exponent = len(str(self.rows)) - 1
        leading, rest = divmod(self.rows, 10**exponent)
        return f"{self.rows if rest else f'{leading}e{exponent}'} x {self.columns}"


@dataclass(frozen=True)
class Data:
    kind: str
    size: Size
    x: Array
    y: Array
    path: Path  # Raw doubles: y, then each column of x.


def correlated_design(size: Size, random: np.random.Generator) -> Array:
    x = random.standard_normal((size.columns, size.rows)).T
    for j in range(1, size.columns):
        x[:, j] *= np.sqrt(1 - NEIGHBOUR_CORRELATION**2)
        x[:, j] += NEIGHBOUR_CORRELATION * x[:, j - 1]
    x[:, 0] = 1
    return x


def response(x: Array, random: np.random.Generator) -> Array:
    rows, columns = x.shape
    return x @ random.standard_normal(columns) + random.standard_t(NOISE_DF, rows)


def plain(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    x = correlated_design(size, random)
    return x, response(x, random)


def awkward(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    """Calendar years, skewed columns and a rare indicator, with the rows sorted by y."""
    x = correlated_design(size, random)
    x[:, 1::4] = np.round(2000 + 8 * x[:, 1::4])
    x[:, 2::4] = np.exp(1.5 * x[:, 2::4])
    # An odd count keeps the group's median, and so the Laplace fit, unique.
    members = max(5, size.rows // 5000) | 1
    x[:, -1] = 0
    x[random.choice(size.rows, members, replace=False), -1] = 1
    y = response(x, random)
    order = np.argsort(y)
    return x[order], y[order]


def collinear(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    """The last column is within 1e-5 of the one before it."""
    x = correlated_design(size, random)
    x[:, -1] = x[:, -2] + 1e-5 * x[:, -1]
    return x, response(x, random)


def ties(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    x = np.round(correlated_design(size, random))
    return x, np.round(response(x, random))


def outliers(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    """30% of the responses are 30 too high."""
    x, y = plain(size, random)
    return x, y + 30 * (random.random(size.rows) < 0.3)


def cauchy(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    x = correlated_design(size, random)
    return x, x @ random.standard_normal(size.columns) + random.standard_cauchy(size.rows)


def normal(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    """Normal noise, which sends most shapes to a limit."""
    x = correlated_design(size, random)
    return x, x @ random.standard_normal(size.columns) + random.standard_normal(size.rows)


def skewed(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    """Gumbel noise, for the models that a long lower tail would defeat."""
    x = correlated_design(size, random)
    return x, x @ random.standard_normal(size.columns) + random.gumbel(size=size.rows)


def decay(size: Size, random: np.random.Generator) -> tuple[Array, Array]:
    time = random.uniform(0, 5, size.rows)
    y = 2.5 * np.exp(-1.3 * time) + 0.5 + 0.1 * random.standard_cauchy(size.rows)
    return np.column_stack([np.ones(size.rows), time]), y


KINDS: dict[str, Callable[[Size, np.random.Generator], tuple[Array, Array]]] = {
    kind.__name__: kind
    for kind in (plain, awkward, collinear, ties, outliers, cauchy, normal, skewed, decay)
}


def make_data(kind: str, size: Size, path: Path) -> Data:
    x, y = KINDS[kind](size, np.random.default_rng(SEED))
    with path.open("wb") as file:
        file.write(y.tobytes())
        file.write(x.tobytes(order="F"))
    return Data(kind, size, x, y, path)
