"""The stand-in for an array on which a loss or a model is called once, to record its formula."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ._errors import TraceError
from ._expression import Expression, call, constant

ONE_ROW = (
    "The function is traced as a formula for one row: "
    "return one value for each row, and mest sums them."
)
USE_WHERE = "Write np.where(condition, a, b)"


class Traced(NDArrayOperatorsMixin):
    """Answers NumPy's elementwise functions with their formula, and all else with advice."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    def __repr__(self) -> str:
        return f"Traced({self.expression.text})"

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if method != "__call__":
            raise TraceError(f"{ufunc.__name__}.{method} cannot be traced. {ONE_ROW}")
        (out,) = keywords.pop("out", (None,))
        if keywords or not isinstance(out, Traced | None):
            raise TraceError(f"{ufunc.__name__} cannot be traced with keywords. {USE_WHERE}.")
        result = rule_for(ufunc.__name__)(*map(traced, inputs))
        # As in NumPy, `a += b` changes an array under all its names, but not a number.
        if out is not None and out.expression.per_row:
            out.expression = result.expression
            return out
        return result

    def __array_function__(self, function: Any, _types: Any, inputs: Any, keywords: Any) -> Any:
        return rule_for(function.__name__)(*inputs, **keywords)

    def __bool__(self) -> NoReturn:
        raise TraceError(
            "`if`, `and`, `or`, `min` and `max` cannot be traced, since they would choose once for "
            f"all rows. {USE_WHERE}, `&`, `|`, np.minimum or np.maximum instead."
        )

    def __float__(self) -> NoReturn:
        raise TraceError(
            "float() and the math module cannot be traced. Write NumPy's or SciPy's function "
            "instead, such as np.log for math.log, and scipy.special.gammaln for math.lgamma."
        )

    def __array__(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise TraceError(
            "np.array and np.asarray cannot be traced, nor can code that calls them, such as "
            "scipy.stats. Leave them out, and write the formula with NumPy's elementwise functions."
        )

    def __setitem__(self, _key: object, _value: object) -> NoReturn:
        raise TraceError(f"assigning to some of the rows cannot be traced. {USE_WHERE} instead.")

    def __getitem__(self, _key: object) -> NoReturn:
        raise TraceError(f"indexing cannot be traced. {USE_WHERE} to treat some rows differently.")

    def __len__(self) -> NoReturn:
        raise TraceError(f"len() and loops over the rows cannot be traced. {ONE_ROW}")

    __iter__ = __len__
    __int__ = __index__ = __float__

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f".{name} cannot be traced. {ONE_ROW}")

    def copy(self) -> "Traced":
        return Traced(self.expression)

    def clip(self, *bounds: Any, **named: Any) -> Any:
        return clip(self, *bounds, **named)


def traced(value: Any) -> Traced:
    if isinstance(value, Traced):
        return value
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        found = f"{array.size} values" if array.size != 1 else repr(value)
        raise TraceError(
            f"a traced function can use its arguments and single numbers, but it uses {found}. "
            "Give a model its data as columns, and a loss its weights through `weights` or `sigma`."
        )
    return Traced(constant(float(array.item())))


def apply(name: str, *operands: Any) -> Traced:
    return Traced(call(name, *(traced(operand).expression for operand in operands)))


def where(condition: Any, then: Any, otherwise: Any) -> Traced:
    return apply("ifelse", condition, then, otherwise)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Traced:
    cases = reversed(list(zip(condlist, choicelist, strict=True)))
    return reduce(lambda rest, case: where(case[0], case[1], rest), cases, traced(default))


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for name, bound in (("max", a_min), ("max", min), ("min", a_max), ("min", max)):
        a = a if bound is None else apply(name, a, bound)
    return a


def add(a: Traced, b: Traced) -> Traced:
    return apply("|" if a.expression.boolean and b.expression.boolean else "+", a, b)


def full_like(a: Traced, fill_value: Any, dtype: Any = None) -> Traced:
    return where(a, fill_value, fill_value)


def arcsinh(a: Any) -> Traced:
    def of_positive(x: Any) -> Any:
        return np.log1p(x + x**2 / (1 + np.sqrt(1 + x**2)))

    return where(a < 0, -of_positive(-a), of_positive(a))


def arcsin(a: Any) -> Any:
    return 2 * np.arctan(a / (1 + np.sqrt((1 - a) * (1 + a))))


# NumPy's and scipy.special's names for the functions of the expression language.
RENAMED = {
    **{
        name: name
        for name in ["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sign", "erf", "erfc"]
    },
    **{name: name for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    "subtract": "-",
    "negative": "-",
    "multiply": "*",
    "divide": "/",
    "power": "^",
    "float_power": "^",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
    "logical_and": "&",
    "bitwise_and": "&",
    "logical_or": "|",
    "bitwise_or": "|",
    "absolute": "abs",
    "fabs": "abs",
    "minimum": "min",
    "maximum": "max",
    "arctan": "atan",
    "logaddexp": "log_sum_exp",
    "gammaln": "lgamma",
    "ndtr": "pnorm",
    "log_ndtr": "log_pnorm",
}

RULES: dict[str, Callable[..., Any]] = {
    **{name: partial(apply, function) for name, function in RENAMED.items()},
    "add": add,
    "where": where,
    "select": select,
    "clip": clip,
    "full_like": full_like,
    "zeros_like": partial(full_like, fill_value=0),
    "ones_like": partial(full_like, fill_value=1),
    "polyval": lambda p, x: reduce(lambda total, term: total * x + term, p),
    "positive": Traced.copy,
    "copy": Traced.copy,
    "logical_not": lambda a: a == 0,
    "invert": lambda a: a == 0,
    "square": lambda a: a**2,
    "reciprocal": lambda a: 1 / a,
    "exp2": lambda a: 2**a,
    "cbrt": lambda a: np.sign(a) * abs(a) ** (1 / 3),
    "hypot": lambda a, b: np.sqrt(a**2 + b**2),
    "heaviside": lambda a, at_zero: where(a == 0, at_zero, a > 0),
    "deg2rad": lambda a: a * (math.pi / 180),
    "radians": np.deg2rad,
    "arcsin": arcsin,
    "arccos": lambda a: math.pi / 2 - arcsin(a),
    "arcsinh": arcsinh,
    "arccosh": lambda a: np.log1p(a - 1 + np.sqrt((a - 1) * (a + 1))),
    "arctanh": lambda a: (np.log1p(a) - np.log1p(-a)) / 2,
    "log_expit": lambda a: -np.logaddexp(0, -a),
    "expit": lambda a: np.exp(-np.logaddexp(0, -a)),
    "logit": lambda a: np.log(a) - np.log1p(-a),
    "betaln": lambda a, b: apply("lgamma", a) + apply("lgamma", b) - apply("lgamma", a + b),
}


def rule_for(name: str) -> Callable[..., Any]:
    if name not in RULES:
        known = ", ".join(sorted(RULES))
        raise TraceError(f"{name} cannot be traced. {ONE_ROW} From NumPy and SciPy, use: {known}.")
    return RULES[name]


def formula_of(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Expression:
    """Call a function on stand-ins, and return what it computes."""
    result = function(*arguments, **keywords)
    if not isinstance(result, Traced):
        raise TraceError(f"the function must return a formula in its arguments, and not {result!r}")
    return result.expression
