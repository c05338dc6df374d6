"""Times mest and its peers on the same data, checks their answers, and prints Markdown.

The exit status is 1 if mest fails or is wrong. A missed target is shown, and is no failure.
"""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path

from .agreement import MestError
from .contender import BENCHMARKS, Settings
from .data import KINDS, Size, make_data
from .fits import FITS, SIZES, find_fit
from .report import report
from .trial import Trial, run_trial


def parse_size(text: str) -> Size:
    try:
        rows, columns = (int(float(part)) for part in text.split("x"))
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text} is not ROWSxCOLUMNS, such as 1e6x20") from None
    if columns < 2 or rows < 10 * columns:
        raise argparse.ArgumentTypeError(f"{text} needs 2 columns or more, and 10 rows for each")
    return Size(rows, columns)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run fits", description=__doc__)
    losses = [fit.loss for fit in FITS]
    parser.add_argument(
        "--fits",
        nargs="+",
        default=losses,
        metavar="LOSS",
        help=f"default: {' '.join(losses)}; any other loss is timed without peers",
    )
    parser.add_argument(
        "--sizes",
        nargs="+",
        type=parse_size,
        metavar="ROWSxCOLUMNS",
        help=f"the columns count the intercept (default: {', '.join(map(str, SIZES))})",
    )
    parser.add_argument("--data", nargs="+", choices=KINDS, help="default: what suits each fit")
    parser.add_argument("--mest-only", action="store_true", help="run no peers")
    parser.add_argument(
        "--avx2", action="store_true", help="no AVX-512, for mest's C++ or the peers"
    )
    parser.add_argument("--threads", type=int, default=2, help="for every contender (default: 2)")
    parser.add_argument(
        "--order",
        choices=("row", "column"),
        default="column",
        help="the memory order of mest's input (default: column)",
    )
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="how long to repeat each fit for (default: 1)"
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=5.0,
        metavar="SECONDS",
        help="no fit is cut off sooner than this (default: 5)",
    )
    parser.add_argument(
        "--programs",
        type=Path,
        default=BENCHMARKS.parent / "build" / "timing",
        metavar="DIR",
        help="where mest_benchmark and ceres_by_hand are (default: build/timing)",
    )
    arguments = parser.parse_args()
    if not (arguments.threads > 0 and arguments.seconds > 0 and arguments.patience > 0):
        parser.error("--threads, --seconds and --patience must be above 0")
    if not (arguments.programs / "mest_benchmark").is_file():
        parser.error(f"there is no mest_benchmark in {arguments.programs}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    settings = Settings(
        arguments.programs.resolve(),
        arguments.seconds,
        arguments.threads,
        arguments.order,
        arguments.avx2,
    )
    # JAX takes every core that it can see, whatever the environment says.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: settings.threads])

    fits = [find_fit(loss) for loss in arguments.fits]
    trials: list[Trial] = []
    failures: list[str] = []
    with tempfile.TemporaryDirectory(prefix="mest-benchmark-") as folder:
        for fit in fits:
            sizes = arguments.sizes or fit.sizes
            for kind, size in itertools.product(arguments.data or [fit.data], sizes):
                data = make_data(kind, size, Path(folder) / "data.bin")
                try:
                    trial = run_trial(fit, data, settings, arguments.patience, arguments.mest_only)
                    trials.append(trial)
                except MestError as error:
                    failures.append(f"FAILED: mest on {fit.loss}, {size}, {kind}: {error}")
                    print(failures[-1], file=sys.stderr)

    if trials:
        print(report(trials, settings, not arguments.mest_only))
    for failure in failures:
        print(f"\n**{failure}**")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
