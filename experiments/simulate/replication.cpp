#include "experiments/simulate/replication.hpp"

#include "experiments/simulate/study.hpp"
#include "framework/numbers.hpp"
#include "framework/random.hpp"

#include <boost/random/normal_distribution.hpp>

#include <cmath>
#include <numbers>

namespace mest {
namespace {

enum Purpose : std::uint8_t { for_design, for_noise, for_fits };

std::uint64_t stream_of(const Study& study, Index size, Index replication, Purpose purpose) {
  return scramble(scramble(scramble(study.seed, size), replication), purpose);
}

struct CountingEngine {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return scramble(stream, counter++); }

  std::uint64_t stream;
  std::uint64_t counter = 0;
};

// Normal columns share one factor. Uniform ones are their probabilities, whose correlation is
// 6 / pi * asin(r / 2) where that of the normal ones is r.
std::vector<double> draw_predictors(const StudyDesign& design, Index rows, Index columns,
                                    std::uint64_t stream) {
  const bool flat = design.law == StudyDesign::Law::uniform;
  const double correlation =
      flat ? 2 * std::sin(std::numbers::pi * design.correlation / 6) : design.correlation;
  const double shared_part = std::sqrt(correlation);
  const double own_part = std::sqrt(1 - correlation);
  CountingEngine engine{stream};
  boost::random::normal_distribution normal;  // Unlike std's, it is the same everywhere.
  std::vector<double> x(rows * columns);
  for (Index i = 0; i < rows; ++i) {
    const double shared = correlation > 0 ? shared_part * normal(engine) : 0;
    for (Index j = 0; j < columns; ++j) {
      const double value = shared + (own_part * normal(engine));
      x[(j * rows) + i] =
          flat ? std::numbers::sqrt3 * std::erf(value / std::numbers::sqrt2) : value;
    }
  }
  return x;
}

Fit fit_as_table(const Study& study, MatrixView x, const std::vector<double>& y, const Loss& loss,
                 const Options& options) {
  Table table;
  table.add("y", y);
  for (Index j = 0; j < x.columns; ++j) {
    const double* column = x.column(j).data;
    table.add("x" + std::to_string(j + 1), std::vector<double>(column, column + x.rows));
  }
  return fit(table, study.design.intercept ? "y ~ ." : "y ~ . - 1", loss, options);
}

}  // namespace

std::vector<Scenario> scenarios_of(const Study& study) {
  const std::vector<Distribution> laws(study.noise.begin(), study.noise.end());
  std::vector<Scenario> scenarios;
  for (const Index size : study.sizes) {
    for (std::size_t k = 0; k < laws.size(); ++k) {
      for (const Contamination& contamination : study.contamination) {
        scenarios.push_back({size, laws[k], contamination, study.noise[k].label()});
      }
    }
  }
  return scenarios;
}

DrawnSample draw_sample(const Study& study, const Scenario& scenario, Index replication) {
  using Kind = Contamination::Kind;
  const Index rows = scenario.size;
  const Index columns = predictors(study);
  const auto [kind, share, size] = scenario.contamination;
  const Index design = study.design.fixed ? 0 : replication;
  DrawnSample sample{
      .x = draw_predictors(study.design, rows, columns, stream_of(study, rows, design, for_design)),
      .y = scenario.noise.sample(rows, stream_of(study, rows, replication, for_noise)),
      .precisions = {},
      .seed = stream_of(study, rows, replication, for_fits)};

  // The rows are exchangeable, so the first serve as well as any.
  const Index spoiled = std::llround(share * real(rows));
  const std::span slopes = std::span(study.coefficients).last(columns);
  for (Index i = 0; i < rows; ++i) {
    double u = sample.y[i];
    if (kind == Kind::outliers && i < spoiled) u += size;
    if (kind == Kind::uneven) {
      const double factor = std::exp(size * sample.x[i]);
      u *= factor;
      sample.precisions.push_back(1 / square(factor));
    }
    double mean = study.design.intercept ? study.coefficients[0] : 0;
    for (Index j = 0; j < columns; ++j) mean += slopes[j] * sample.x[(j * rows) + i];
    sample.y[i] = mean + (study.scale * u);
    if (kind == Kind::leverage && i < spoiled) sample.x[i] += size;
  }
  return sample;
}

Fit fit_sample(const Study& study, const DrawnSample& sample, const StudyEstimator& estimator,
               Options options) {
  if (estimator.true_weights && !sample.precisions.empty()) options.weights = sample.precisions;
  options.scale_model = estimator.scale_model;
  options.solver = estimator.solver;
  options.covariance = estimator.covariance;
  options.level = study.level;
  options.inference = Inference::coefficients;
  options.threads = 1;
  options.seed = sample.seed;
  const Index rows = std::ssize(sample.y);
  const MatrixView x(sample.x.data(), rows, predictors(study), 1, rows);
  if (!estimator.scale_model.empty()) {
    return fit_as_table(study, x, sample.y, estimator.loss, options);
  }
  options.intercept = study.design.intercept;
  return fit(x, sample.y, estimator.loss, options);
}

}  // namespace mest
