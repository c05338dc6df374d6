"""What is timed: the fits, their peers and the ratios to reach.

A new peer is a module in peers/ or an entry in peers/methods.R, and a line here.
"""

from dataclasses import dataclass

from . import objectives
from .contender import Contender, Runtime
from .data import Size

SIZES = (Size(1_000, 5), Size(1_000_000, 20), Size(100_000, 200))


@dataclass(frozen=True)
class Race:
    """One row of the table: mest against the fastest of some peers."""

    # The likeliest winner comes first, since its time decides when the others are cut off.
    peers: tuple[Contender, ...]
    targets: tuple[float, ...]  # One for each of SIZES.

    def target(self, size: Size) -> float | None:
        return dict(zip(SIZES, self.targets, strict=True)).get(size)


@dataclass(frozen=True)
class Fit:
    loss: str
    objective: objectives.Objective | None = None
    races: tuple[Race, ...] = ()
    ceres_applies: bool = False

    @property
    def mest(self) -> Contender:
        return Contender("mest", Runtime.COMPILED, self.loss, "mest_benchmark")

    @property
    def python(self) -> tuple[Contender, Contender]:
        return (
            Contender("mest from Python", Runtime.MODULE, self.loss),
            Contender("mest from Python, traced loss", Runtime.MODULE, f"traced {self.loss}"),
        )

    @property
    def ceres(self) -> Contender:
        return Contender("Ceres by hand", Runtime.COMPILED, self.loss, "ceres_by_hand")


STABLE_LEAST_SQUARES = (
    Contender("R .lm.fit", Runtime.R, "lm_fit"),
    Contender("NumPy lstsq", Runtime.PYTHON, "numpy_lstsq"),
)
NORMAL_EQUATIONS = (Contender("NumPy normal equations", Runtime.PYTHON, "numpy_normal_equations"),)
QUANTREG = tuple(Contender(f"quantreg {m}", Runtime.R, m) for m in ("pfn", "pfnb", "fn", "br"))
HUBER = (
    Contender("MASS rlm", Runtime.R, "rlm"),
    # It estimates a smaller scale, jointly, which moves the fit by a part of a standard error.
    Contender("scikit-learn HuberRegressor", Runtime.PYTHON, "sklearn_huber", allowed_gap=0.5),
)
STUDENT_T = (
    Contender("SciPy L-BFGS-B", Runtime.PYTHON, "scipy_student_t"),
    Contender("SciPy L-BFGS-B with JAX", Runtime.PYTHON, "jax_student_t"),
    Contender("gamlss TF", Runtime.R, "gamlss"),
)

FITS = (
    Fit(
        "gaussian",
        objectives.gaussian,
        (Race(STABLE_LEAST_SQUARES, (3, 15, 8)), Race(NORMAL_EQUATIONS, (1, 1.5, 0.9))),
        ceres_applies=True,
    ),
    Fit("laplace", objectives.laplace, (Race(QUANTREG, (5, 20, 10)),), ceres_applies=True),
    Fit("huber", objectives.huber, (Race(HUBER, (10, 25, 8)),), ceres_applies=True),
    # A ceres::LossFunction has no parameters, so it cannot estimate df.
    Fit("student_t", objectives.student_t, (Race(STUDENT_T, (5, 5, 2)),)),
)


def find_fit(loss: str) -> Fit:
    """Any other loss that mest knows is timed alone."""
    return next((fit for fit in FITS if fit.loss == loss), Fit(loss))
