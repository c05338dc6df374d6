"""The peers in Python, one module each, and those in R.

A module has `PACKAGES`, whose versions are reported, and `prepare(x, y, *rest_of_method)`. That
does whatever is not timed, such as compiling, and returns the fit to time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Answer = dict[str, Any]
Fit = Callable[[], Answer]
