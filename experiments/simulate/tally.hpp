// All that is kept of the replications. Its size does not grow with their number.
#pragma once

#include <mest/simulate.hpp>

#include "experiments/running_mean.hpp"
#include "experiments/simulate/replication.hpp"

namespace mest {

/// Errors and widths are in units of the study's scale, so that their powers cannot overflow.
struct CoefficientTally {
  RunningMean error;
  RunningMean squared_error;
  RunningRatio efficiency;
  RunningMean covered;
  RunningMean width;
};

struct CellTally {
  Index failures = 0;
  std::string first_failure;
  RunningMean seconds;
  std::vector<CoefficientTally> coefficients;
};

/// A job is one data set: scenario `job % scenarios` of replication `job / scenarios`. Jobs are
/// added strictly in order, so the sums do not depend on who ran which, or when.
struct Tally {
  Index jobs_done = 0;
  std::vector<CellTally> cells;
};

Tally empty_tally(const Study& study, Index scenarios);

/// What each estimator gave on one data set, as bytes that can pass between processes.
std::string run_job(const Study& study, std::span<const Scenario> scenarios, Index job);

/// Adds the next job, and takes what run_job() gave for it from the front of `bytes`.
void add_job(const Study& study, std::string_view& bytes, Tally& tally);

std::vector<StudyCell> cells_of(const Study& study, std::span<const Scenario> scenarios,
                                const Tally& tally);

}  // namespace mest
