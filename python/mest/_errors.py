"""What mest raises and warns of, beside the core's InputError."""

import warnings
from collections.abc import Iterable


class TraceError(TypeError):
    """A loss or a model does something that cannot be traced. The message says what to write."""


class FitWarning(UserWarning):
    """The result stands, with something to know: an aliased column, a shape at its bound."""


class ConvergenceWarning(FitWarning):
    """The fit did not converge, so its numbers are no answer."""


def warn(messages: Iterable[str], category: type[FitWarning] = FitWarning) -> None:
    """Warn at the line that called the public function that calls this."""
    for message in messages:
        warnings.warn(message, category, stacklevel=3)
