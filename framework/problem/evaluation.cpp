// How an Objective makes a pass into an Evaluation, and when the last one will serve.
#include "framework/fail.hpp"
#include "framework/kernels/selection.hpp"
#include "framework/loss/definition.hpp"
#include "framework/problem/objective.hpp"

#include <algorithm>

namespace mest {
namespace {

bool kink_has_gone(const Loss& loss, const BoundLoss& bound) {
  if (loss.traits().smooth || loss.traits().piecewise_linear || loss.shapes().empty()) return false;
  const auto rise = [&](double u) { return std::abs(bound.at(u).psi - bound.at(-u).psi); };
  return rise(0.5) < 1e-4 * rise(1) && !loss.definition().has_kink_off_centre(loss);
}

}  // namespace

bool Objective::is_here(const Where& where, std::span<const double> x) const {
  return where.scale == scale_ && where.smoothing == smoothing_ && std::ranges::equal(where.x, x);
}

// Whether the last pass differs from one at x only by a smoothing, which added less than this.
bool Objective::is_smoothed_here(std::span<const double> x, double bias) const {
  const Where& last = last_.where;
  return smoothing_ == 0 && last.scale == scale_ &&
         square(last.smoothing) * std::abs(last_.moments.psi_slope) < bias &&
         std::ranges::equal(last.x, x);
}

double Objective::value(std::span<const double> x) {
  const Evaluation& last = last_.evaluation;
  const bool serves = !is_linear_programme() && is_smoothed_here(x, last.objective_rounding / 4);
  return (serves ? last : evaluate(x, Curvature::none)).objective;
}

const Evaluation& Objective::evaluate(std::span<const double> x, Curvature curvature) {
  const Curvature known = last_.evaluation.curvature;
  const bool serves = curvature == Curvature::none || curvature == known ||
                      (curvature == Curvature::pooled && is_hessian(known)) ||
                      (curvature == Curvature::rough && known == Curvature::exact);
  if (serves && is_here(last_.where, x)) return last_.evaluation;
  if (serves && !feels_kink(last_.evaluation) && is_smoothed_here(x, epsilon * real(rows())))
    return last_.evaluation;
  if (curvature != Curvature::exact || !is_here(lowest_.where, x))
    return evaluate(x, curvature, {});
  if (!is_here(last_.where, x)) evaluate(x, Curvature::none, {});
  last_.evaluation.curvature = curvature;
  last_.evaluation.hessian = lowest_.hessian;
  last_.factorised.reset();
  return last_.evaluation;
}

const Evaluation& Objective::evaluate(std::span<const double> x, Curvature curvature,
                                      const BlockVisitor& visit) {
  if (std::ssize(x) != size()) fail("the solver gave {} parameters, not {}", x.size(), size());
  const Point at = point(x, curvature == Curvature::none ? 1 : 2);
  if (!last_.normaliser || !std::ranges::equal(last_.shapes, at.loss.shapes())) {
    last_.shapes.assign(at.loss.shapes().begin(), at.loss.shapes().end());
    last_.normaliser = log_normaliser(loss(), last_.shapes);
  }
  last_.where.x.assign(x.begin(), x.end());
  last_.where.scale = scale_;
  last_.where.smoothing = smoothing_;
  Derivatives sums = sum_at(at, curvature, visit);
  last_.factorised.reset();
  last_.moments = sums.sums;

  Evaluation& result = last_.evaluation;
  const double constant = constant_term(at.scale);
  result.objective = sums.sums.rho + constant;
  result.curvature = curvature;
  result.kink_has_gone = kink_has_gone(loss(), at.loss);
  result.units.assign(size(), 1);
  std::fill_n(result.units.begin(), coefficients(), at.scale);
  set_derivatives(x, std::move(sums));
  if (other_rows_) add_other_rows(x);
  set_resolution(x, constant);
  // A sum that overflows would otherwise allow any distance as rounding.
  if (!std::isfinite(result.objective + last_.moments.psi_squared) ||
      !view(result.gradient).allFinite()) {
    result.objective = infinity;
  }
  return result;
}

kernels::Precision Objective::precision_for(Curvature curvature) const {
  constexpr double most_magnification = 1e6;  // Of a float's rounding.
  const bool steers = curvature == Curvature::rough || curvature == Curvature::primal_dual;
  // The rows on a kink outweigh the others by one over the smoothing.
  const double lightest = loss().traits().smooth ? 1 : std::min(smoothing_, 1.0);
  return steers && coefficients() >= kernels::fewest_rough_columns && !floats_overflow_ &&
                 model().inflation() < most_magnification * lightest
             ? kernels::Precision::rough
             : kernels::Precision::full;
}

// Makes the pass, and says which curvature it brought back.
Derivatives Objective::sum_at(const Point& at, Curvature& curvature, const BlockVisitor& visit) {
  ++passes_;
  if (options_.on_progress) options_.on_progress({"passes over the rows", passes_});
  if (curvature == Curvature::primal_dual)
    forecasts_.resize(2 * kernels::padded(rows()), not_a_number);
  const RowMemory memory{residuals_.get(), forecasts_.data(),
                         forecasts_.data() + (forecasts_.size() / 2)};
  const kernels::Precision precision = precision_for(curvature);
  const bool rough = precision == kernels::Precision::rough;
  if (curvature == Curvature::rough && !rough) curvature = Curvature::exact;
  Derivatives sums = sum_derivatives(at, layout_, curvature, precision, memory, visit);
  if (!rough || sums.gram.diagonal().allFinite() || !sums.border.allFinite()) return sums;
  floats_overflow_ = true;
  return sum_at(at, curvature, visit);
}

double Objective::constant_term(double scale) const {
  if (loss().traits().robust) return 0;
  const double per_row = std::log(scale * statement_.unit) + last_.normaliser->value;
  return (real(rows()) * per_row) - statement_.sum_of_log_scales;
}

void Objective::add_normaliser(Matrix& border) const {
  for (Index j = 0; j < std::ssize(layout_.shapes); ++j) {
    auto row = border.row(layout_.first_shape() + j);
    row[0] += real(rows()) * last_.normaliser->gradient[layout_.shapes[j]];
    for (Index k = 0; k < std::ssize(layout_.shapes) && border.cols() > 1; ++k) {
      row[1 + layout_.scales + k] +=
          real(rows()) * last_.normaliser->second(layout_.shapes[j], layout_.shapes[k]);
    }
  }
}

// The chain rule, one block of chain() at a time.
void Objective::set_derivatives(std::span<const double> x, Derivatives sums) {
  Evaluation& result = last_.evaluation;
  const bool second_order = result.curvature != Curvature::none;
  const Index p = coefficients();
  Matrix& border = sums.border;
  add_normaliser(border);
  for (auto column : border.colwise()) {
    column.head(p) = transposed_times(model().whitening(), column.head(p));
  }
  if (statement_.scale_model != nullptr) {
    const Matrix& map = statement_.scale_model->whitening();
    border.middleRows(p, map.rows()) = map.transpose() * border.middleRows(p, map.rows());
    if (second_order) border.middleCols(1, map.rows()) *= map;
  }
  for (Index j = layout_.first_shape(); const Index shape : layout_.shapes) {
    const ShapeScale::Mapped mapped = ShapeScale(loss().shapes()[shape]).to_shape(x[j]);
    const double bend = border(j, 0) * mapped.curvature;
    border.row(j) *= mapped.slope;
    if (second_order) {
      border.col(1 + j - p) *= mapped.slope;
      border(j, 1 + j - p) += bend;
    }
    ++j;
  }
  result.gradient.assign(border.data(), border.data() + size());
  result.hessian.assign(second_order ? size() * size() : 0, 0);
  if (!second_order) return;

  Eigen::Map<Matrix> hessian(result.hessian.data(), size(), size());
  if (result.curvature == Curvature::pooled) {
    hessian.diagonal().head(p).array() = sums.sums.psi_slope / square(scale(x));
  } else {
    hessian.topLeftCorner(p, p) = congruent(model().whitening(), sums.gram);
    if (sums.second.size() > 0) hessian.topLeftCorner(p, p) += model().whiten_second(sums.second);
  }
  hessian.rightCols(size() - p) = border.rightCols(size() - p);
  for (Index j = p; j < size(); ++j) hessian.row(j).head(j) = hessian.col(j).head(j);
}

void Objective::stand_for(const Evaluation& whole, std::span<const double> x) {
  const bool renews = is_hessian(whole.curvature);
  Matrix hessian = renews ? Matrix() : std::move(other_rows_->hessian);
  other_rows_.reset();
  const Evaluation& own = evaluate(x, renews ? whole.curvature : Curvature::none, {});
  if (renews) hessian = hessian_of(whole) - hessian_of(own);
  other_rows_ = {view(x), view(whole.gradient) - view(own.gradient), std::move(hessian)};
  add_other_rows(x);
  last_.factorised.reset();
}

void Objective::add_other_rows(std::span<const double> x) {
  const auto& [centre, gradient, hessian] = *other_rows_;
  const Vector step = view(x) - centre;
  const Vector change = times(hessian, step);
  Evaluation& result = last_.evaluation;
  result.objective += step.dot(gradient + change / 2);
  view(result.gradient) += gradient + change;
  if (result.curvature != Curvature::none) view(result.hessian) += hessian.reshaped();
}

// What tolerance and rounding come to at this point. None of it depends on the data's units.
void Objective::set_resolution(std::span<const double> x, double constant) {
  Evaluation& result = last_.evaluation;
  const Moments& sums = last_.moments;
  const double n = real(rows());
  const double curvature = std::abs(sums.psi_slope);
  result.unevenness =
      std::sqrt(std::max((n * sums.psi_slope_squared / square(curvature)) - 1, 0.0));
  // The mean square of u, as the loss sees it. A given scale that is far too large must not loosen
  // the test.
  const double spread =
      curvature > 0 && sums.psi_squared > 0 ? sums.psi_squared / (curvature + least_ridge * n) : 1;
  result.information = n * (loss().traits().smooth ? std::min(spread, 1.0) : 1);
  last_.rounding =
      model().rounding(head(x), scale(x) * std::sqrt(std::min(spread, 1.0))) / scale(x);
  const double gradient_rounding = 8 * epsilon * std::sqrt(real(size()) * n * spread);
  result.distance_rounding =
      (last_.rounding * std::sqrt(curvature) + gradient_rounding) / std::sqrt(result.information);
  result.objective_rounding = (64 * epsilon * (std::abs(sums.rho) + std::abs(constant))) +
                              (4 * last_.rounding * std::sqrt(sums.psi_squared));
  if (size() > coefficients()) result.objective_rounding += 1e-13 * n;  // For the normaliser.
}

std::span<const double> Objective::residuals() const {
  return {residuals_.get(), static_cast<std::size_t>(rows())};
}

double Objective::residual_quantile(double share) const {
  return quantile_of_magnitudes(residuals(), share) / scale(last_.where.x);
}

}  // namespace mest
