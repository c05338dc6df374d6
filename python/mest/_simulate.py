"""Monte Carlo studies."""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from . import _core
from ._compare import Experiment, core_losses
from ._core import InputError
from ._errors import ConvergenceWarning, warn
from ._losses import LossLike, core_loss
from ._options import configured
from ._report import Path
from ._table import Table, fields, figures


class Study(TypedDict, total=False):
    """y = X coefficients + scale * u, for each size, each noise model and each contamination."""

    title: str
    sizes: Sequence[int]
    coefficients: Sequence[float]
    """The true ones, the intercept first."""
    scale: float
    design: Mapping[str, Any]
    """With any of law ("normal" or "uniform"), correlation, intercept and fixed."""
    noise: Sequence[LossLike]
    """With every shape fixed."""
    contamination: Sequence[Mapping[str, Any]]
    """Each has a kind ("none", "outliers", "leverage" or "uneven"), a share and a size."""
    estimators: Sequence[LossLike | Mapping[str, Any]]
    """Each is a loss, or has one with any of name, true_weights, scale_model, covariance, solver.

    Efficiency is relative to the first.
    """
    replications: int
    level: float
    seed: int


class Simulation(Experiment):
    """The `table` has a row for each cell and coefficient. NAME_se is a Monte Carlo error."""

    def __init__(self, core: _core.StudyResult) -> None:
        super().__init__(core)
        self.table = Table.of_rows(
            fields(cell, "size noise contamination estimator")
            | {"coefficient": each.name, "truth": each.truth}
            | figures(each, "bias rmse efficiency coverage width")
            | fields(cell, "failures")
            | figures(cell, "seconds")
            for cell in core.cells
            for each in cell.coefficients
        )


def with_choice(given: Mapping[str, Any], key: str, choices: type[enum.Enum]) -> dict[str, Any]:
    if key not in given:
        return dict(given)
    if given[key] not in choices.__members__:
        known = ", ".join(choices.__members__)
        raise InputError(f"the {key} is {given[key]!r} but must be one of: {known}")
    return {**given, key: choices[given[key]]}


def estimator(given: LossLike | Mapping[str, Any]) -> _core.StudyEstimator:
    rest = dict(given) if isinstance(given, Mapping) else {"loss": given}
    if "loss" not in rest:
        raise InputError(f"the estimator {given} has no loss")
    return configured(_core.StudyEstimator(core_loss(rest.pop("loss"))), rest)


def core_study(path: Path | None, study: Study) -> _core.Study:
    values: dict[str, Any] = dict(study)
    if "design" in study:
        design = with_choice(study["design"], "law", _core.Law)
        values["design"] = configured(_core.StudyDesign(), design)
    if "noise" in study:
        values["noise"] = core_losses(study["noise"])
    if "contamination" in study:
        kinds = (with_choice(each, "kind", _core.Kind) for each in study["contamination"])
        values["contamination"] = [configured(_core.Contamination(), each) for each in kinds]
    if "estimators" in study:
        values["estimators"] = [estimator(each) for each in study["estimators"]]
    return configured(_core.Study() if path is None else _core.read_study(path), values)


def simulate(
    path: Path | None = None,
    /,
    *,
    threads: int = 0,
    checkpoint: Path | None = None,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
    **study: Unpack[Study],
) -> Simulation:
    """Run the study in a TOML file, or in the keywords (see Study), which override the file's.

    A `checkpoint` file keeps the work done so far, so that a study that was stopped can go on.
    `progress(done, total)` is called a few times a second.
    """
    core = _core.simulate(core_study(path, study), threads, checkpoint, progress)
    if failed := [cell for cell in core.cells if cell.failures]:
        count, first = sum(cell.failures for cell in failed), failed[0]
        message = f"{count} fits failed, the first under {first.estimator}: {first.first_failure}"
        warn([message], ConvergenceWarning)
    return Simulation(core)
