"""mest itself, called from Python. METHOD is a loss, or "traced LOSS" for the same in NumPy."""

import math
import sys

import mest
import numpy as np

from .__main__ import batches, print_line

TRACED = {
    "gaussian": mest.noise_model(lambda u: u**2 / 2),
    "laplace": mest.noise_model(lambda u: np.abs(u)),
    "huber": mest.robust_loss(
        lambda u, k=1.345: np.where(np.abs(u) <= k, u**2 / 2, k * (np.abs(u) - k / 2))
    ),
    "student_t": mest.noise_model(
        lambda u, df: (df + 1) / 2 * np.log1p(u**2 / df), df=mest.Shape(4, above=0)
    ),
}


def main() -> None:
    method, path, rows, columns, seconds, threads, order = sys.argv[1:8]
    loss = TRACED[method.removeprefix("traced ")] if method.startswith("traced ") else method
    table = np.fromfile(path).reshape(int(columns) + 1, int(rows))
    y, x = table[0], table[2:].T  # mest adds its own intercept.
    if order == "row":
        x = np.ascontiguousarray(x)
    count = int(threads)

    def fit() -> dict[str, mest.Fit]:
        return {"fit": mest.fit(x, y, loss=loss, threads=count)}

    print_line({"software": f"mest {mest.__version__}, numpy {np.__version__}"})
    best = math.inf
    for each, answer in batches(fit, float(seconds)):
        if each < best:
            best, found = each, answer["fit"]
            fields = {"estimates": found.estimates, "scale": found.scale, "shapes": found.shapes}
            print_line({**fields, "seconds": best})


if __name__ == "__main__":
    main()
