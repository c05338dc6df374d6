// One replication of a study: draw a data set, and fit each estimator to it.
#pragma once

#include <mest/distribution.hpp>
#include <mest/fit.hpp>
#include <mest/simulate.hpp>

namespace mest {

/// One kind of data in the study's grid.
struct Scenario {
  Index size;
  Distribution noise;
  Contamination contamination;
  std::string noise_label = {};
};

/// In the order of StudyResult::cells.
std::vector<Scenario> scenarios_of(const Study& study);

struct DrawnSample {
  std::vector<double> x;  ///< Column by column, without the intercept.
  std::vector<double> y;
  std::vector<double> precisions;  ///< Empty where the scale is even.
  std::uint64_t seed = 0;          ///< For the estimators that draw random numbers themselves.
};

/// The draws depend on the seed, the size and the replication alone. So scenarios differ only in
/// what they are meant to, and adding one to a study changes no other.
DrawnSample draw_sample(const Study& study, const Scenario& scenario, Index replication);

Fit fit_sample(const Study& study, const DrawnSample& sample, const StudyEstimator& estimator,
               Options options = {});

}  // namespace mest
