"""Runs one contender in a process of its own, so that it can crash or be cut off.

Every contender, in C++, Python or R, is called as

    PROGRAM METHOD FILE ROWS COLUMNS SECONDS THREADS row|column

and prints lines of JSON. The first, {"software": ...}, says that it has loaded the data and starts
to fit. Each later one has a new best time in "seconds", with the "estimates" and, where they
apply, the "scale" and "shapes". Fits are timed in batches of at least 5 ms, for SECONDS, or for up
to six times as long if it takes that to finish three batches.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np

from .data import Array, Data

BENCHMARKS = Path(__file__).resolve().parent.parent
WITHOUT_AVX512 = {
    "MEST_BENCHMARK_AVX2": "1",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


class Runtime(Enum):
    COMPILED = auto()
    PYTHON = auto()
    R = auto()
    MODULE = auto()  # mest's own, which benchmarks/run installs beside the programs.


@dataclass(frozen=True)
class Contender:
    name: str
    runtime: Runtime
    method: str
    program: str = ""  # The executable, if it is compiled.
    allowed_gap: float = 0.02  # In standard errors. Beyond it, the answer is flagged.


@dataclass(frozen=True)
class Settings:
    programs: Path
    seconds: float
    threads: int
    order: str
    avx2: bool

    @property
    def module(self) -> Path:
        return self.programs / "site-packages"


@dataclass(frozen=True)
class Answer:
    seconds: float
    estimates: Array
    fields: dict[str, Any]  # All that the contender printed.


@dataclass(frozen=True)
class Run:
    software: str
    answer: Answer | None
    cut_off_after: float | None = None
    error: str = ""


def command(contender: Contender, data: Data, settings: Settings) -> list[str]:
    program: list[object]
    match contender.runtime:
        case Runtime.COMPILED:
            program = [settings.programs / contender.program]
        case Runtime.PYTHON:
            program = [sys.executable, "-m", "peers"]
        case Runtime.MODULE:
            path = f"PYTHONPATH={settings.module}"
            program = ["env", path, sys.executable, "-m", "peers.mest_in_python"]
        case Runtime.R:
            program = [Path(sys.executable).with_name("Rscript"), "--vanilla", "peers/main.R"]
    request = [contender.method, data.path, *data.size]
    return [
        str(a) for a in (*program, *request, settings.seconds, settings.threads, settings.order)
    ]


def environment(settings: Settings) -> dict[str, str]:
    """Let OpenBLAS choose the best kernel for this processor, and say which it chose."""
    overrides = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    inherited = {name: value for name, value in os.environ.items() if name not in overrides}
    counts = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), str(settings.threads))
    return (
        inherited | counts | {"OPENBLAS_VERBOSE": "2"} | (WITHOUT_AVX512 if settings.avx2 else {})
    )


def read_answers(process: subprocess.Popen[str], limit: float) -> tuple[list[str], bool]:
    """Return the lines of JSON, and whether it was stopped for `limit` seconds of silence."""
    assert process.stdout is not None
    messages = (line for line in process.stdout if line.startswith("{"))
    lines = [next(messages, "")]
    expired = threading.Event()

    def cut_off() -> None:
        expired.set()
        process.kill()

    # A peer that draws random subsamples can hang on any run, not only the first.
    while lines[-1]:
        timer = threading.Timer(limit, cut_off)
        timer.daemon = True
        timer.start()
        lines.append(next(messages, ""))
        timer.cancel()
    return [line for line in lines if line.endswith("\n")], expired.is_set()


def describe_failure(status: int, log: str) -> str:
    noise = ("Core:", "Calls:", "Execution halted", "In addition:")
    lines = [line.strip() for line in log.splitlines() if not line.startswith(noise)]
    # R starts its message with "Error"; Python and C++ end with theirs.
    start = next((i for i, line in enumerate(lines) if line.startswith("Error")), len(lines) - 1)
    return " ".join(lines[start : start + 2]) if status > 0 and lines else f"exit status {status}"


def run(contender: Contender, data: Data, settings: Settings, limit: float) -> Run:
    with tempfile.TemporaryFile("w+") as stderr:
        with subprocess.Popen(
            command(contender, data, settings),
            cwd=BENCHMARKS,
            env=environment(settings),
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as process:
            lines, expired = read_answers(process, limit)
        stderr.seek(0)
        log = stderr.read()

    software = json.loads(lines[0])["software"] if lines else ""
    kernel = re.search(r"^Core: (\w+)", log, re.MULTILINE)
    if software and kernel and contender.runtime is not Runtime.COMPILED:
        software += f"; OpenBLAS kernel {kernel[1]}"
    error = describe_failure(process.returncode, log) if process.returncode and not expired else ""
    if len(lines) < 2:
        return Run(software, None, limit if expired else None, error)
    best = json.loads(lines[-1])
    # R writes a missing estimate as "NA", and C++ as null.
    estimates = np.array([None if e == "NA" else e for e in best["estimates"]], dtype=np.float64)
    return Run(software, Answer(best["seconds"], estimates, best), error=error)
