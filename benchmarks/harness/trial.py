"""One fit on one data set: mest first, then each of the others."""

import sys
from dataclasses import dataclass, field

import numpy as np

from .agreement import MestError, Referee
from .contender import Answer, Contender, Run, Runtime, Settings, run
from .data import Data, Size
from .fits import Fit, Race

# An answer this many standard errors off is not the same fit, so its time does not count.
WRONG_GAP = 1.0
# A peer is cut off at this multiple of the fastest so far. It leaves room for a cold first run.
HOPELESS_RATIO = 3.0
LONGEST_FIT_SECONDS = 40.0


@dataclass(frozen=True)
class Entry:
    contender: Contender
    run: Run
    gap: float | None

    @property
    def flagged(self) -> bool:
        return self.gap is not None and self.gap > self.contender.allowed_gap

    @property
    def counted_seconds(self) -> float | None:
        agrees = self.gap is not None and self.gap <= WRONG_GAP
        return self.run.answer.seconds if self.run.answer and agrees else None


@dataclass
class Trial:
    fit: Fit
    kind: str
    size: Size
    mest: Answer
    software: str
    entries: dict[Contender, Entry] = field(default_factory=dict)

    def fastest(self, race: Race) -> tuple[Entry, float] | None:
        entries = (self.entries[peer] for peer in race.peers if peer in self.entries)
        timed = [(entry, entry.counted_seconds) for entry in entries if entry.counted_seconds]
        return min(timed, key=lambda pair: pair[1], default=None)


def start_trial(fit: Fit, data: Data, settings: Settings) -> Trial:
    result = run(fit.mest, data, settings, LONGEST_FIT_SECONDS)
    answer = result.answer
    if answer is None or result.error:
        raise MestError(result.error or f"it took more than {LONGEST_FIT_SECONDS:g} s")
    if not answer.fields["converged"]:
        raise MestError(f"it did not converge: {answer.fields['stop_reason']}")
    if not np.all(np.isfinite(answer.estimates)) or None in answer.fields["std_errors"]:
        raise MestError("an estimate or a standard error is missing")
    return Trial(fit, data.kind, data.size, answer, result.software)


def run_trial(fit: Fit, data: Data, settings: Settings, patience: float, mest_only: bool) -> Trial:
    print(f"{fit.loss}, {data.size}, {data.kind}", file=sys.stderr)
    trial = start_trial(fit, data, settings)
    if not fit.races:
        return trial
    referee = Referee(data, fit, trial.mest)

    def enter(contender: Contender, limit: float) -> None:
        print(f"  {contender.name}", file=sys.stderr)
        result = run(contender, data, settings, limit)
        gap = referee.gap(contender.name, result.answer) if result.answer else None
        trial.entries[contender] = Entry(contender, result, gap)

    for contender in fit.other_ways_in:
        if contender.runtime is not Runtime.MODULE or settings.module.is_dir():
            enter(contender, LONGEST_FIT_SECONDS)
    if mest_only:
        return trial
    for race in fit.races:
        for peer in race.peers:
            leader = trial.fastest(race)
            limit = HOPELESS_RATIO * leader[1] if leader else LONGEST_FIT_SECONDS
            enter(peer, max(patience, limit))
    if fit.ceres_applies:
        enter(fit.ceres, patience)
    return trial
