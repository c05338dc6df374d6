#include "framework/fail.hpp"
#include "framework/numbers.hpp"
#include "framework/result/record.hpp"
#include "framework/wald.hpp"

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

std::vector<Estimate> estimates_of(const CoefficientSet& set, const FitRecord& record) {
  const double multiple = wald_multiple(record.level, record.degrees_of_freedom);
  std::vector<Estimate> rows;
  for (Index j = 0; j < std::ssize(set.estimates); ++j) {
    Estimate& row = rows.emplace_back(Estimate{set.name(j), set.estimates[j], set.std_errors[j]});
    const auto [lower, upper] = set.interval(j, multiple);
    row.lower = lower;
    row.upper = upper;
    if (!(row.std_error > 0)) continue;
    row.statistic = row.estimate / row.std_error;
    row.p_value = two_sided_p_value(row.statistic, record.degrees_of_freedom);
  }
  return rows;
}

Estimate named(const std::vector<Estimate>& estimates, std::string_view name,
               std::string_view kind) {
  const auto found = std::ranges::find(estimates, name, &Estimate::name);
  if (found == estimates.end()) fail("the fit has no {} `{}`", kind, name);
  return *found;
}

}  // namespace

std::string CoefficientSet::name(Index j) const {
  if (!names.empty()) return names[j];
  return intercept && j == 0 ? "(Intercept)" : fmt::format("x{}", j + (intercept ? 0 : 1));
}

Interval CoefficientSet::interval(Index j, double multiple) const {
  if (const auto found = intervals.find(j); found != intervals.end()) return found->second;
  return {estimates[j] - (multiple * std_errors[j]), estimates[j] + (multiple * std_errors[j])};
}

bool Fit::converged() const { return record_->converged; }
const std::string& Fit::stop_reason() const { return record_->stop_reason; }
const std::vector<std::string>& Fit::warnings() const { return record_->warnings; }

std::span<const double> Fit::estimates() const { return record_->coefficients.estimates; }
std::span<const double> Fit::std_errors() const { return record_->coefficients.std_errors; }
std::vector<Estimate> Fit::coefficients() const {
  return estimates_of(record_->coefficients, *record_);
}
Estimate Fit::coefficient(std::string_view name) const {
  return named(coefficients(), name, "coefficient");
}

double Fit::covariance(Index i, Index j) const {
  const Index size = std::ssize(estimates());
  if (std::min(i, j) < 0 || std::max(i, j) >= size) {
    fail("the covariance has no entry ({}, {}): there are {} coefficients", i, j, size);
  }
  return record_->coefficients.covariance[(i * size) + j];
}
const std::string& Fit::covariance_kind() const { return record_->covariance_kind; }
double Fit::degrees_of_freedom() const { return record_->degrees_of_freedom; }

double Fit::scale() const { return record_->scale; }
std::vector<Estimate> Fit::scale_coefficients() const {
  return estimates_of(record_->scale_coefficients, *record_);
}
const std::vector<Estimate>& Fit::shapes() const { return record_->shapes; }
Estimate Fit::shape(std::string_view name) const {
  return named(shapes(), name, "estimated shape");
}
const Loss& Fit::loss() const { return record_->loss; }

Loss Fit::fitted_loss() const {
  Loss fitted = loss();
  for (const Estimate& shape : shapes()) {
    if (!std::isnan(shape.estimate)) fitted = fitted.with(shape.name, shape.estimate);
  }
  return fitted;
}

double Fit::objective() const { return record_->objective; }
double Fit::log_likelihood() const { return loss().traits().robust ? not_a_number : -objective(); }
double Fit::aic() const { return (2 * real(record_->parameters)) - (2 * log_likelihood()); }
double Fit::bic() const {
  return (std::log(real(rows())) * real(record_->parameters)) - (2 * log_likelihood());
}

const std::string& Fit::formula() const { return record_->formula; }
const std::string& Fit::solver() const { return record_->solver; }
int Fit::iterations() const { return record_->iterations; }
int Fit::passes() const { return record_->passes; }
Index Fit::rows() const { return record_->rows->size; }
Index Fit::rows_dropped() const { return record_->rows_dropped; }
Index Fit::rank() const { return record_->rank; }
double Fit::level() const { return record_->level; }
double Fit::seconds() const { return record_->seconds; }

}  // namespace mest
