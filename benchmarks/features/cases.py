"""What is timed. Each case has a function of its name in peers.R, unless it has no peer."""

from dataclasses import dataclass, field
from typing import Any

LINE = "y ~ x1 + x2 + x3 + x4"


@dataclass(frozen=True)
class Case:
    name: str
    peer: str
    formula: str = LINE
    options: dict[str, Any] = field(default_factory=dict)
    answer: str = "estimate"  # What the peer's numbers are.
    command: str = "fit"
    table: str = "narrow"
    most_rows: int | None = None

    @property
    def flags(self) -> list[str]:
        def text(value: Any) -> str:
            pairs = value.items() if isinstance(value, dict) else ()
            return ",".join(f"{name}={start}" for name, start in pairs) or str(value)

        return [f"--{name.replace('_', '-')}={text(value)}" for name, value in self.options.items()]


CASES = (
    Case("laplace", "quantreg", "y ~ .", {"loss": "laplace"}, table="wide"),
    Case("weights", "lm.wfit", options={"weights": "w"}, answer="std_error"),
    Case("hc1", "fixest", options={"covariance": "hc1"}, answer="std_error"),
    Case("hc3", "sandwich", options={"covariance": "hc3"}, answer="std_error"),
    Case("cluster", "fixest", options={"covariance": "cluster(g)"}, answer="std_error"),
    Case("bootstrap", ".lm.fit", options={"covariance": "bootstrap", "replications": 50}),
    Case("profile", "stats4", "y ~ x1", {"loss": "student_t"}, most_rows=200),
    Case("scale_model", "Fisher scoring", options={"scale_model": "~ x3"}),
    Case("factor", "lm.fit", "y ~ x1 + g", answer="std_error"),
    Case("nonlinear", "nls", "decay ~ a * exp(-b * t) + c", {"start": {"a": 1, "b": 1, "c": 0}}),
    Case("predict", "predict.lm", command="predict"),
    Case("report", "plot.lm", command="report"),
    Case("compare", "", command="compare"),
)
