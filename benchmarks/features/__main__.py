"""Times each feature through the library, Python and the program, beside R, on two cores."""

import argparse
import importlib
import itertools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness.report import duration, table, three_digits

from .cases import CASES, Case

RSCRIPT = str(Path(sys.executable).with_name("Rscript"))
HEADINGS = ("feature", "rows", "peer", "its time", "library", "Python", "program")


def timed(call: Callable[[], Any]) -> tuple[float, list[Any]]:
    """The best time of at least two calls in half a second, and what each gave."""
    best, results, began = math.inf, list[Any](), time.perf_counter()
    while len(results) < 2 or time.perf_counter() - began < 0.5:
        start = time.perf_counter()
        results = [*results[-20:], call()]
        best = min(best, time.perf_counter() - start)
    return best, results


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def beside(seconds: float | None, peer_seconds: float) -> str:
    if seconds is None:
        return ""
    ratio = f" (**{three_digits(peer_seconds / seconds)}x**)" if peer_seconds > 0 else ""
    return duration(seconds) + ratio


class Bench:
    def __init__(self, programs: Path, folder: Path, rows: int, cases: list[Case]) -> None:
        self.mest = importlib.import_module("mest")
        self.program = programs / "mest"
        self.folder = folder
        self.rows = rows
        self.r_start_up = timed(lambda: output_of(RSCRIPT, "-e", "1"))[0]
        script = Path(__file__).with_name("peers.R")
        printed = output_of(RSCRIPT, script, folder, rows, *(case.name for case in cases))
        self.peers = {peer["case"][0]: peer for peer in map(json.loads, printed.splitlines())}

    def peer_seconds(self, name: str) -> float:
        return float(self.peers[name]["seconds"][0]) if name in self.peers else -math.inf

    def file(self, case: Case) -> Path:
        whole = self.folder / f"{case.table}.csv"
        if case.most_rows is None:
            return whole
        part = self.folder / "part.csv"
        with whole.open() as lines:
            part.write_text("".join(itertools.islice(lines, case.most_rows + 1)))
        return part

    def in_python(self, case: Case, frame: pd.DataFrame) -> tuple[float, float | None, Any]:
        """The time of the call, the time that the library reports of it, and the answer."""

        def fit() -> Any:
            return self.mest.fit(frame, case.formula, **case.options)

        if case.command == "fit":
            seconds, fits = timed(fit)
            answer = fits[0].table[case.answer][: fits[0].rank]
            # The library's own clock stops at the standard errors.
            library = None if case.name == "profile" else min(each.seconds for each in fits)
            return seconds, library, answer
        if case.command == "predict":
            model = fit()
            model.save(self.folder / "model.json")
            seconds, tables = timed(lambda: model.predict_intervals(frame)["upper"][:6].copy())
            return seconds, None, tables[0]
        if case.command == "report":
            return timed(lambda: len(fit().report(frame).html))[0], None, []
        return timed(lambda: len(self.mest.compare(frame, case.formula).table))[0], None, []

    def command(self, case: Case, file: Path) -> list[object]:
        output = self.folder / "output"
        if case.command == "predict":
            return ["predict", self.folder / "model.json", file, "--output", output]
        if case.command == "report":
            return ["fit", file, case.formula, "--report", output]
        return [case.command, file, case.formula, *case.flags]

    def row(self, case: Case) -> list[str]:
        file = self.file(case)
        frame = pd.read_csv(file, dtype={"g": "category"}, float_precision="round_trip")
        python, library, answer = self.in_python(case, frame)
        expected = self.peers[case.name]["answer"] if case.peer else []
        # The peers stop their searches at about five digits.
        if not np.allclose(answer, expected, rtol=1e-3, atol=1e-4 * (case.answer == "estimate")):
            raise SystemExit(f"{case.name}: mest gives {answer}, and {case.peer} {expected}")
        program = timed(lambda: output_of(self.program, *self.command(case, file)))[0]
        peer = self.peer_seconds(case.name)
        reading = self.peer_seconds("read" if case.table == "wide" else "read_narrow")
        writing = self.peer_seconds("write") if case.command == "predict" else 0
        return [
            *(case.name, str(len(frame)), case.peer, duration(peer) if case.peer else ""),
            *(beside(library, peer), beside(python, peer)),
            beside(program, peer + self.r_start_up + writing + (0 if case.most_rows else reading)),
        ]

    def reading_row(self) -> list[str]:
        command = (self.program, "fit", self.folder / "wide.csv", "y ~ .", "--json")
        printed = [json.loads(output_of(*command)) for _ in range(5)]
        seconds, peer = min(fit["seconds"]["read"] for fit in printed), self.peer_seconds("read")
        return ["read", str(self.rows), "fread", duration(peer), beside(seconds, peer), "", ""]


def start_up_row(programs: Path) -> list[str]:
    peer = timed(lambda: output_of(RSCRIPT, "-e", "1"))[0]
    ours = timed(lambda: output_of(programs / "mest", "--version"))[0]
    return ["start-up", "", "Rscript", duration(peer), "", "", beside(ours, peer)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run features", description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/timing"))
    parser.add_argument("--rows", nargs="+", type=float, default=[1e3, 1e5])
    parser.add_argument("--cases", nargs="+", choices=[case.name for case in CASES])
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    sys.path.insert(0, str(arguments.programs / "site-packages"))
    warnings.simplefilter("ignore")
    cases = [case for case in CASES if case.name in (arguments.cases or [case.name])]
    lines = [start_up_row(arguments.programs)]
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory(prefix="mest-benchmark-") as folder:
            bench = Bench(arguments.programs, Path(folder), int(rows), cases)
            lines += [bench.reading_row(), *map(bench.row, cases)]
    print("For the program's ratio, starting R, fread and fwrite are added to the peer's time.\n")
    print(table(HEADINGS, lines))


if __name__ == "__main__":
    main()
