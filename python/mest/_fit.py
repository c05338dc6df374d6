"""Fitting, and what a fit gives."""

import html
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._columns import Array, matrix, vector
from ._core import InputError
from ._data import Columns, Data, check_aligned, is_frame, matrix_by_name
from ._errors import ConvergenceWarning, warn
from ._losses import Loss, LossLike, core_loss
from ._models import Model
from ._options import Options, configured, problem
from ._report import Path, Report
from ._table import Table, fields


def by_name(estimates: Iterable[_core.Estimate]) -> dict[str, float]:
    return {each.name: each.estimate for each in estimates}


class Fit(_core.Fit):
    """The result of fit(). It does not refer to the data, and can be pickled."""

    @property
    def coefficients(self) -> dict[str, float]:
        """The estimates by name, as R names them. The columns of an array are x1, x2 and so on."""
        return by_name(_core.coefficients(self))

    @property
    def std_errors(self) -> dict[str, float]:
        """Of the coefficients."""
        return {each.name: each.std_error for each in _core.coefficients(self)}

    @property
    def covariance(self) -> Array:
        """Of the coefficients, in their order."""
        return _core.covariance(self).reshape(len(self.estimates), -1)

    @property
    def shapes(self) -> dict[str, float]:
        """The shapes that were estimated."""
        return by_name(_core.shapes(self))

    @property
    def scale_coefficients(self) -> dict[str, float]:
        """Those of the scale model, on the log scale."""
        return by_name(_core.scale_coefficients(self))

    @property
    def fitted_loss(self) -> Loss:
        """The loss with its shapes fixed at their estimates."""
        return Loss(_core.fitted_loss(self))

    @property
    def table(self) -> Table:
        """Every estimate with its standard error, test and interval, and the `part` it is of."""
        parts = {
            "coefficient": _core.coefficients(self),
            "log scale": _core.scale_coefficients(self),
            "shape": _core.shapes(self),
        }
        names = "name estimate std_error statistic p_value lower upper at_bound"
        return Table.of_rows(
            {"part": part, **fields(row, names)} for part, rows in parts.items() for row in rows
        )

    def _rows(self, data: Data, *alongside: Any) -> Any:
        if not self.formula:
            if not is_frame(data):
                return matrix(data)
            return matrix_by_name(data, [name for name in self.coefficients if name[0] == "x"])
        named = [name for name in alongside if isinstance(name, str)]
        return Columns.of(data).along(*alongside).table([*_core.predictor_columns(self), *named])

    def predict(self, data: Data) -> Array:
        """The fitted value of each new row, given as the rows were to fit(). Missing gives NaN."""
        return _core.fitted(self, self._rows(data))

    def predict_intervals(
        self,
        data: Data,
        *,
        level: float | None = None,
        weights: str | ArrayLike | None = None,
        sigma: str | ArrayLike | None = None,
    ) -> Table:
        """The `fitted` value of each new row, with its `std_error` and the row's `scale`.

        `mean_lower` and `mean_upper` are the confidence interval of the fitted value. `lower` and
        `upper` hold a new observation, by the quantiles of the fitted noise.
        """
        given = {"level": level, "weights": weights, "sigma": sigma}
        options = configured(_core.PredictOptions(), given)
        columns = _core.predict(self, self._rows(data, weights, sigma), options)
        warn(columns.pop("warnings"))
        return Table(columns)

    def report(self, data: Data, y: ArrayLike | None = None) -> Report:
        """A page of plots. It needs the data that were fitted, and y if that was given apart."""
        if not self.formula:
            if y is None:
                raise InputError("the report of a fit of arrays needs both X and y")
            return Report(_core.report(self, matrix(data), vector(y, "y")))
        columns = Columns.of(data)
        if y is not None:
            response = self.formula.split(" ~ ")[0].strip("`")
            columns.getters.append((response, lambda: y))
        return Report(_core.report(self, columns.along(y).table(None)))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        facts = [self.formula, str(self.fitted_loss.name), f"{self.rows} rows"]
        numbers = {"scale": self.scale, "AIC": self.aic}
        facts += [f"{name} {value:.6g}" for name, value in numbers.items() if not np.isnan(value)]
        facts.append(f"covariance: {self.covariance_kind}")
        lines = ["; ".join(filter(None, facts)), *failure(self), *self.warnings]
        return "".join(f"<p>{html.escape(line)}</p>" for line in lines) + self.table._repr_html_()

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (_core.whole_model(self),)


def unpickle(text: str) -> Fit:
    return Fit(_core.parse_model(text))


def load(path: Path) -> Fit:
    """Read a model from Fit.save or `mest fit --save`. It has no residuals."""
    return Fit(_core.load(path))


def failure(result: _core.Fit) -> list[str]:
    return [] if result.converged else [f"the fit did not converge: {result.stop_reason}"]


def fit(
    data: Data,
    target: str | ArrayLike,
    /,
    loss: LossLike = "gaussian",
    *,
    model: Model | None = None,
    **options: Unpack[Options],
) -> Fit:
    """Fit a model under a loss: `fit(frame, "y ~ x + group")` or `fit(X, y)`.

    `data` is a pandas or Polars frame or a dict of columns, and `target` a formula as in R. Or
    they are X and y, and an intercept is added. Rows with a missing value are dropped.

    `loss` is a name such as "student_t" or "quantile(tau=0.9)", a function of u (see noise_model),
    or a Loss. `model(data, **parameters)` is a nonlinear model written with NumPy's functions,
    whose parameters are those in `start`; `target` is then the response alone. See Options for the
    other keywords.

    Bad input raises InputError. A fit that does not converge gives a ConvergenceWarning.
    """
    if isinstance(data, str):
        raise InputError('the data come first, as a frame or an array: fit(frame, "y ~ x")')
    if model or isinstance(target, str) or "scale_model" in options or is_frame(data):
        table, formula, settings = problem(data, target, model, options)
        core = _core.fit_table(table, formula, core_loss(loss), settings)
    else:
        if not (type(data) is type(target) is np.ndarray):
            check_aligned([data, target, *options.values()])
        settings = configured(_core.Options(), options)
        core = _core.fit_arrays(matrix(data), vector(target, "y"), core_loss(loss), settings)
    warn(core.warnings)
    warn(failure(core), ConvergenceWarning)
    return Fit(core)
