"""Regression as M-estimation: the right fit under any loss, with honest uncertainty.

    fit = mest.fit(frame, "y ~ x + group", loss="student_t")
    fit.coefficients["x"]
    fit.predict(new_frame)

mest.sklearn has a regressor for scikit-learn.
"""

from . import _core
from ._compare import Comparison, Race, compare, race
from ._core import InputError
from ._errors import ConvergenceWarning, FitWarning, TraceError
from ._fit import Fit, fit, load
from ._losses import Check, Loss, Shape, check, load_plugin, losses, noise_model, robust_loss
from ._options import Options
from ._report import Report
from ._simulate import Simulation, Study, simulate
from ._table import Table

__version__: str = _core.version

__all__ = [
    "Check",
    "Comparison",
    "ConvergenceWarning",
    "Fit",
    "FitWarning",
    "InputError",
    "Loss",
    "Options",
    "Race",
    "Report",
    "Shape",
    "Simulation",
    "Study",
    "Table",
    "TraceError",
    "check",
    "compare",
    "fit",
    "load",
    "load_plugin",
    "losses",
    "noise_model",
    "race",
    "robust_loss",
    "simulate",
]

# Tracebacks then name these as users do.
InputError.__module__ = TraceError.__module__ = __name__
