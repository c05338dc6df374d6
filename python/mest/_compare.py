"""Ranks losses and races solvers."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._data import Data
from ._errors import ConvergenceWarning, warn
from ._fit import Fit
from ._losses import Loss, LossLike, core_loss
from ._models import Model
from ._options import Options, problem
from ._report import Report
from ._table import Table, fields, figures


@dataclass(frozen=True)
class Snapshot:
    """All that is asked of the core's result, for a copy that has none."""

    text: str
    json: str
    page: Report

    def summary(self) -> str:
        return self.text

    def to_json(self) -> str:
        return self.json


class Experiment:
    """print() gives the summary, and a notebook shows the `table`. It can be pickled."""

    table: Table

    def __init__(self, core: _core.Comparison | _core.Race | _core.StudyResult | Snapshot) -> None:
        self._core = core

    def report(self) -> Report:
        """A page of plots."""
        return self._core.page if isinstance(self._core, Snapshot) else Report(self._core.report())

    def to_json(self) -> str:
        """What the command prints with --json."""
        return self._core.to_json()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_core": Snapshot(repr(self), self.to_json(), self.report())}

    def __repr__(self) -> str:
        return self._core.summary()

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def ranked_row(ranked: _core.RankedFit, folds: int) -> dict[str, object]:
    held_out = "log_likelihood root_mean_squared_error mean_absolute_error" if folds else ""
    return {
        "loss": ranked.label,
        **fields(ranked.fit, "log_likelihood aic bic"),
        **fields(ranked, "delta_aic akaike_weight"),
        **figures(ranked.held_out, held_out, prefix="held_out_"),
    }


class Comparison(Experiment):
    """`fits` has those that converged, the best first. `skipped` has each other loss's reason."""

    def __init__(self, core: _core.Comparison) -> None:
        super().__init__(core)
        self.fits: list[Fit] = [Fit(ranked.fit) for ranked in core.fits]
        self.skipped: dict[str, str] = {each.name: each.reason for each in core.skipped}
        self.table = Table.of_rows(ranked_row(ranked, core.folds) for ranked in core.fits)

    @property
    def best(self) -> Fit:
        """The first of the fits."""
        if not self.fits:
            raise InputError(f"no fit converged: {self.skipped}")
        return self.fits[0]


class Race(Experiment):
    """`fits` by solver, the fastest first, and their `traces`. `skipped` has the others' reasons."""

    def __init__(self, core: _core.Race) -> None:
        super().__init__(core)
        self.fits: dict[str, Fit] = {run.fit.solver: Fit(run.fit) for run in core.runs}
        self.skipped: dict[str, str] = {each.name: each.reason for each in core.skipped}
        self.table = Table.of_rows(
            fields(run.fit, "solver converged")
            | fields(run, "seconds iterations passes gap distance")
            for run in core.runs
        )
        self.traces = Table.of_rows(
            fields(run.fit, "solver") | fields(point, "iteration passes seconds objective gap")
            for run in core.runs
            for point in run.trace
        )


def core_losses(losses: LossLike | Iterable[LossLike]) -> list[_core.Loss]:
    if isinstance(losses, str | Loss | os.PathLike) or callable(losses):
        return [core_loss(losses)]
    return [core_loss(loss) for loss in losses]


def compare(
    data: Data,
    target: str | ArrayLike,
    /,
    losses: Iterable[LossLike] = (),
    *,
    folds: int = 0,
    model: Model | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Fit each loss to the same rows, and rank them by AIC. By default, try every noise model.

    With `folds`, also cross-validate, which lets robust losses take part. The rest is as in fit().
    """
    table, formula, settings = problem(data, target, model, options)
    core = _core.compare(table, formula, core_losses(losses), settings, folds)
    warn(core.warnings)
    warn((f"{each.name} was skipped: {each.reason}" for each in core.skipped), ConvergenceWarning)
    return Comparison(core)


def race(
    data: Data,
    target: str | ArrayLike,
    /,
    loss: LossLike = "gaussian",
    *,
    solvers: Iterable[str] = (),
    model: Model | None = None,
    **options: Unpack[Options],
) -> Race:
    """Run each solver, or those named, from the same start to the same test of convergence."""
    table, formula, settings = problem(data, target, model, options)
    return Race(_core.race(table, formula, core_loss(loss), settings, list(solvers)))
