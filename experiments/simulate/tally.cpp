#include "experiments/simulate/tally.hpp"

#include "experiments/simulate/study.hpp"
#include "framework/numbers.hpp"
#include "framework/result/record.hpp"
#include "framework/wald.hpp"

#include <cstring>

namespace mest {
namespace {

// A fit's bytes are its seconds, the length of its reason for failing, and then that reason or,
// if there is none, one Outcome for each coefficient.
struct Outcome {
  double estimate;
  double lower;
  double upper;
};

template <class Value>
void put(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Value>
Value take(std::string_view& bytes) {
  Value value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

void put_failure(std::string& bytes, double seconds, std::string_view reason) {
  put(bytes, seconds);
  put(bytes, reason.size());
  bytes += reason;
}

void put_fit(std::string& bytes, const Fit& fit) {
  if (!fit.converged()) return put_failure(bytes, fit.seconds(), fit.stop_reason());
  if (fit.rank() < std::ssize(fit.estimates())) {
    return put_failure(bytes, fit.seconds(), "a coefficient is aliased");
  }
  put_failure(bytes, fit.seconds(), {});
  // Fit::coefficients() would spend as long on p-values as least squares takes.
  const double multiple = wald_multiple(fit.level(), fit.degrees_of_freedom());
  for (Index j = 0; const double estimate : fit.estimates()) {
    const auto [lower, upper] = fit.record().coefficients.interval(j++, multiple);
    put(bytes, Outcome{estimate, lower, upper});
  }
}

}  // namespace

Tally empty_tally(const Study& study, Index scenarios) {
  CellTally cell;
  cell.coefficients.resize(study.coefficients.size());
  return {.cells = std::vector(scenarios * study.estimators.size(), cell)};
}

std::string run_job(const Study& study, std::span<const Scenario> scenarios, Index job) {
  const Index count = std::ssize(scenarios);
  const DrawnSample sample = draw_sample(study, scenarios[job % count], job / count);
  std::string bytes;
  for (const StudyEstimator& estimator : study.estimators) {
    try {
      put_fit(bytes, fit_sample(study, sample, estimator));
    } catch (const InputError& error) {  // Such as a draw too large for a double.
      put_failure(bytes, not_a_number, error.what());
    }
  }
  return bytes;
}

void add_job(const Study& study, std::string_view& bytes, Tally& tally) {
  const Index estimators = std::ssize(study.estimators);
  const Index first_cell = (tally.jobs_done++ * estimators) % std::ssize(tally.cells);
  std::vector<double> first_squares;
  for (Index k = 0; k < estimators; ++k) {
    CellTally& cell = tally.cells[first_cell + k];
    if (const auto seconds = take<double>(bytes); !std::isnan(seconds)) cell.seconds.add(seconds);
    if (const auto length = take<std::size_t>(bytes); length > 0) {
      if (cell.failures++ == 0) cell.first_failure = bytes.substr(0, length);
      bytes.remove_prefix(length);
      continue;
    }
    for (std::size_t j = 0; j < cell.coefficients.size(); ++j) {
      const auto [estimate, lower, upper] = take<Outcome>(bytes);
      const double truth = study.coefficients[j];
      const double error = (estimate - truth) / study.scale;
      CoefficientTally& sums = cell.coefficients[j];
      sums.error.add(error);
      sums.squared_error.add(square(error));
      if (k == 0) first_squares.push_back(square(error));
      if (!first_squares.empty()) sums.efficiency.add(first_squares[j], square(error));
      sums.covered.add(lower <= truth && truth <= upper ? 1 : 0);
      if (lower <= upper) sums.width.add((upper - lower) / study.scale);
    }
  }
}

std::vector<StudyCell> cells_of(const Study& study, std::span<const Scenario> scenarios,
                                const Tally& tally) {
  std::vector<StudyCell> cells;
  for (const Scenario& scenario : scenarios) {
    for (const StudyEstimator& estimator : study.estimators) {
      const CellTally& counted = tally.cells[cells.size()];
      StudyCell cell{.size = scenario.size,
                     .noise = scenario.noise_label,
                     .contamination = scenario.contamination.label(),
                     .estimator = estimator.label(),
                     .failures = counted.failures,
                     .first_failure = counted.first_failure,
                     .seconds = counted.seconds.figure()};
      for (Index j = 0; const CoefficientTally& sums : counted.coefficients) {
        cell.coefficients.push_back({.name = coefficient_name(study, j),
                                     .truth = study.coefficients[j],
                                     .bias = sums.error.figure(study.scale),
                                     .rmse = sums.squared_error.root(study.scale),
                                     .efficiency = sums.efficiency.figure(),
                                     .coverage = sums.covered.figure(),
                                     .width = sums.width.figure(study.scale)});
        ++j;
      }
      cells.push_back(std::move(cell));
    }
  }
  return cells;
}

}  // namespace mest
