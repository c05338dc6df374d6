"""Times study.toml in mest, Python and R on two cores, and checks that their figures agree."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
WORKERS = 2
SPEED_GOAL = 10
SCALING_GOAL = 1.8


@dataclass
class Outcome:
    seconds: float
    rmse: NDArray[np.float64]  # By estimator and coefficient.
    coverage: NDArray[np.float64]


def output_of(command: list[str]) -> str:
    # The workers are processes, so threads inside BLAS would only get in their way.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.check_output(command, env=environment, text=True)


def run_mest(command: list[str]) -> Outcome:
    """Unlike the peers', this time includes starting the program."""
    start = time.perf_counter()
    cells = json.loads(output_of([*command, "--json"]))["cells"]
    seconds = time.perf_counter() - start
    rmse, coverage = (
        np.array([[entry[figure] for entry in cell["coefficients"]] for cell in cells])
        for figure in ("rmse", "coverage")
    )
    return Outcome(seconds, rmse, coverage)


def run_peer(command: list[str]) -> Outcome:
    printed = json.loads(output_of(command))
    return Outcome(printed["seconds"], np.array(printed["rmse"]), np.array(printed["coverage"]))


def row(name: str, outcome: Outcome, ratio: str = "") -> str:
    rmse = ", ".join(f"{value:.4f}" for value in outcome.rmse.mean(axis=1))
    coverage = ", ".join(f"{value:.3f}" for value in outcome.coverage.mean(axis=1))
    return f"| {name} | {outcome.seconds:.2f} | {ratio} | {rmse} | {coverage} |"


def compare_peers(ours: Outcome, replications: int) -> bool:
    rscript = str(Path(sys.executable).with_name("Rscript"))
    peers = {
        "NumPy, SciPy, statsmodels": [sys.executable, str(HERE / "numpy_study.py")],
        "R": [rscript, str(HERE / "study.R")],
    }
    agree = True
    for name, command in peers.items():
        peer = run_peer([*command, str(replications), str(WORKERS)])
        print(row(name, peer, f"{peer.seconds / ours.seconds:.1f}x mest's (goal {SPEED_GOAL})"))
        # The draws differ. The ratio of two RMSEs has a standard error near 1 / sqrt(replications).
        agree &= bool(np.abs(peer.rmse / ours.rmse - 1).max() < 4.5 / np.sqrt(replications))
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run study", description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/timing"))
    parser.add_argument("--replications", type=int, default=10_000)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:WORKERS])
    study = [str(arguments.programs / "mest"), "simulate", str(HERE / "study.toml")]
    study += ["--replications", str(arguments.replications)]

    def best_of_three(command: list[str]) -> Outcome:
        return min((run_mest(command) for _ in range(3)), key=lambda outcome: outcome.seconds)

    def scaling(kind: str, one: Outcome, two: Outcome) -> None:
        print(row(f"mest, {kind}: 1", one))
        ratio = f"{one.seconds / two.seconds:.2f}x as fast (goal {SCALING_GOAL})"
        print(row(f"mest, {kind}: {WORKERS}", two, ratio))

    print("The figures are of gaussian, laplace, huber and student_t.\n")
    print("| study by | seconds | ratio | RMSE | coverage |\n|---|---|---|---|---|")
    alone, ours = (best_of_three([*study, "--threads", str(count)]) for count in (1, WORKERS))
    scaling("threads", alone, ours)
    if shutil.which("mpirun"):
        # Ten times the work, since starting MPI takes a fixed part of a second.
        longer = [*study[:-1], str(10 * arguments.replications)]
        mpirun = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-n"]
        one, two = (run_mest([*mpirun, str(count), *longer]) for count in (1, WORKERS))
        scaling("10x the replications, ranks", one, two)
    if compare_peers(ours, arguments.replications):
        return 0
    print("A peer's RMSE differs from mest's by more than chance allows.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
