"""Losses: by name, typed as text, or traced from a function."""

import inspect
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._columns import Array
from ._core import InputError
from ._expression import variable
from ._report import Path
from ._table import Table, fields
from ._tracing import Traced, formula_of

Formula = str | Callable[..., Any]


@dataclass(frozen=True)
class Shape:
    """A parameter of a noise model to estimate, from `start`, strictly between its bounds."""

    start: float
    above: float = -math.inf
    below: float = math.inf


def elementwise(function: Callable[[Array], Array], values: ArrayLike) -> Array:
    array = np.array(values, dtype=np.float64)
    return function(array.ravel()).reshape(array.shape)[()]


class Loss:
    """A loss, from anything that names one: `Loss("quantile(tau=0.9)")`, a TOML file, a function.

    The methods are of the standardised residual u, with each shape at its value in `shapes`. Only
    a noise model has a density, a cdf, quantiles and samples.
    """

    def __init__(self, loss: "LossLike | _core.Loss") -> None:
        self._core: _core.Loss = loss if isinstance(loss, _core.Loss) else core_loss(loss)

    @property
    def name(self) -> str:
        """Without the shapes that are fixed, which str() adds."""
        return self._core.name

    @property
    def robust(self) -> bool:
        """Whether it claims no density, and so has no likelihood."""
        return self._core.robust

    @property
    def shapes(self) -> dict[str, float]:
        """The value of each shape where it is fixed, and its start where it is not."""
        return dict(self._core.shapes)

    def fix(self, /, **shapes: float) -> "Loss":
        """The same loss with these shapes fixed: `Loss("student_t").fix(df=3)`."""
        core = self._core
        for name, value in shapes.items():
            core = core.fix(name, float(value))
        return Loss(core)

    def rho(self, u: ArrayLike) -> Array:
        """The loss itself."""
        return elementwise(self._core.rho, u)

    def psi(self, u: ArrayLike) -> Array:
        """Its derivative: the influence of a residual."""
        return elementwise(self._core.psi, u)

    @cached_property
    def _distribution(self) -> _core.Distribution:
        return _core.Distribution(self._core)

    def density(self, u: ArrayLike) -> Array:
        """The normalised density."""
        return elementwise(self._distribution.density, u)

    def cdf(self, u: ArrayLike) -> Array:
        """The probability of a value up to u."""
        return elementwise(self._distribution.cdf, u)

    def quantile(self, p: ArrayLike) -> Array:
        """The inverse of cdf."""
        return elementwise(self._distribution.quantile, p)

    def sample(self, count: int, seed: int = 1) -> Array:
        """Independent draws, which depend on the seed alone."""
        return self._distribution.sample(count, seed)

    def __str__(self) -> str:
        return self._core.label

    def __repr__(self) -> str:
        return f"<mest.Loss {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Loss, (self._core,)

    def __deepcopy__(self, _memo: object) -> "Loss":
        return self


LossLike = Loss | Formula | os.PathLike[str]

# A name never changes its meaning, and parsing it would show in the time of a small fit.
find_loss = lru_cache(_core.find_loss)


def core_loss(loss: LossLike) -> _core.Loss:
    if isinstance(loss, str):
        return _core.read_loss(loss) if loss.endswith(".toml") else find_loss(loss)
    if isinstance(loss, Loss):
        return loss._core
    if isinstance(loss, os.PathLike):
        return _core.read_loss(loss)
    if callable(loss):
        return noise_model(loss)._core
    raise TypeError(f"a loss is a name, a function, a TOML file or a mest.Loss, and not {loss!r}")


def typed_shape(name: str, shape: Shape | float) -> str:
    if not isinstance(shape, Shape):
        return f"{name}={float(shape)} fixed"
    return f"{name}={float(shape.start)} in ({float(shape.above)}, {float(shape.below)})"


def shape_fields(name: str, shape: Shape | float) -> tuple[str, float, float, float, bool]:
    free = shape if isinstance(shape, Shape) else Shape(shape)
    return name, float(free.start), float(free.above), float(free.below), free is not shape


def declared_shapes(function: Any, given: Mapping[str, Shape | float]) -> dict[str, Shape | float]:
    """Those given, and the arguments after u whose default is a Shape."""
    shapes = dict(given)
    if isinstance(function, np.ufunc):
        return shapes
    for argument in list(inspect.signature(function).parameters.values())[1:]:
        if isinstance(argument.default, Shape):
            shapes.setdefault(argument.name, argument.default)
        variadic = argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        if argument.default is argument.empty and not variadic and argument.name not in shapes:
            raise InputError(
                f"the loss's argument `{argument.name}` needs a value, or a start to estimate it "
                f"from: mest.noise_model(function, {argument.name}=mest.Shape(1, above=0))"
            )
    return shapes


def define(
    formula: Formula, name: str | None, shapes: Mapping[str, Shape | float], robust: bool
) -> Loss:
    if isinstance(formula, str):
        typed = [typed_shape(*item) for item in shapes.items()]
        return Loss(_core.typed_loss(name or "typed", formula, typed, robust))
    shapes = declared_shapes(formula, shapes)
    keywords = {s: Traced(variable(s, 1 + j, per_row=False)) for j, s in enumerate(shapes)}
    rho = formula_of(formula, Traced(variable("u", per_row=True)), **keywords)
    name = name or re.sub(r"\W", "", getattr(formula, "__name__", "traced"))
    described = [shape_fields(*item) for item in shapes.items()]
    return Loss(_core.traced_loss(name, rho.text or name, rho.graph, described, robust))


def noise_model(nll: Formula, /, *, name: str | None = None, **shapes: Shape | float) -> Loss:
    """A noise model from minus its log-density in u, up to a term that is free of u.

    `nll` is a function written with NumPy's functions, which is called once, or an expression as
    text. Each keyword is one of its further arguments: a Shape is estimated, and a number is fixed.

        t = mest.noise_model(
            lambda u, df: (df + 1) / 2 * np.log1p(u**2 / df), df=mest.Shape(4, above=0)
        )
    """
    return define(nll, name, shapes, robust=False)


def robust_loss(rho: Formula, /, *, name: str | None = None, **constants: float) -> Loss:
    """A loss that claims no density. It is scaled like huber if convex, and like tukey if not."""
    return define(rho, name, constants, robust=True)


def losses() -> dict[str, Loss]:
    """The losses that can be asked for by name."""
    return {loss.name: Loss(loss) for loss in _core.registered_losses()}


def load_plugin(path: Path) -> None:
    """Add the losses and solvers of a C++ plug-in to those that can be asked for by name."""
    _core.load_plugin(path)


class Check:
    """Whether a loss is `sound`, with a `table` of what was tested."""

    def __init__(self, core: _core.CheckReport) -> None:
        self.sound: bool = core.sound
        self.gaussian_efficiency: float = core.gaussian_efficiency
        self.bounded_influence: bool = core.bounded_influence
        self.table = Table.of_rows(fields(each, "name passed detail") for each in core.findings)
        self._summary = core.summary()

    def __repr__(self) -> str:
        return self._summary


def check(loss: LossLike, *, seed: int = 1) -> Check:
    """Test a loss: its derivatives, its density, its traits, and fits under its own noise."""
    return Check(_core.check(core_loss(loss), seed))
