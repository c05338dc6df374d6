"""The Python side of the protocol in harness/contender.py. METHOD begins with a module here."""

import importlib
import importlib.metadata
import itertools
import json
import math
import sys
import time
from collections.abc import Iterator

import numpy as np

from . import Answer, Fit

BATCH_SECONDS = 0.005
WANTED_BATCHES = 3
LONGEST_OVERRUN = 6


def print_line(message: Answer) -> None:
    print(json.dumps(message, default=np.ndarray.tolist), flush=True)


def batches(fit: Fit, seconds: float) -> Iterator[tuple[float, Answer]]:
    """Yield the time of one fit in each batch, and the answer."""
    start = time.perf_counter()
    repeats = 1
    for done in itertools.count(1):
        batch_start = time.perf_counter()
        for _ in range(repeats):
            answer = fit()
        each = (time.perf_counter() - batch_start) / repeats
        yield each, answer
        repeats = math.ceil(BATCH_SECONDS / each)
        allowed = LONGEST_OVERRUN * seconds if done < WANTED_BATCHES else seconds
        if time.perf_counter() - start >= allowed:
            return


def main() -> None:
    method, path, rows, columns, seconds = sys.argv[1:6]
    module, *details = method.split()
    peer = importlib.import_module(f".{module}", __package__)
    table = np.fromfile(path).reshape(int(columns) + 1, int(rows))
    y, x = table[0], table[1:].T
    # Which memory order is faster depends on the peer and the size, so each gets a turn.
    fits = [peer.prepare(layout, y, *details) for layout in (x, np.ascontiguousarray(x))]
    versions = (f"{name} {importlib.metadata.version(name)}" for name in peer.PACKAGES)
    print_line({"software": ", ".join(versions)})

    best = math.inf
    for fit in fits:
        for each, answer in batches(fit, float(seconds) / len(fits)):
            if each < best:
                best = each
                print_line({**answer, "seconds": best})


if __name__ == "__main__":
    main()
