#include "framework/inference/covariance.hpp"

#include "framework/inference/scores.hpp"
#include "framework/loss/definition.hpp"
#include "framework/loss/probing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace mest {
namespace {

using Kind = CovarianceRequest::Kind;

// The width covers a share of the rows that shrinks as n^(-1/3), as Hall and Sheather's (1988)
// does, beyond those that the fit itself puts at 0.
double kernel_width(const Objective& objective, std::span<const double> x) {
  const double n = real(objective.rows());
  const BoundLoss loss(objective.loss(), objective.shapes(x));
  const double tau = loss.at(2).psi / (loss.at(2).psi - loss.at(-2).psi);
  const double balance = 4 * tau * (1 - tau);
  const double share = 1.5 * std::pow(balance, 0.9) / std::cbrt(n);
  const double width =
      objective.residual_quantile(share + ((real(objective.coefficients()) + 1) / n));
  if (width > 1e-6) return 0.45 * width;
  // Ties fill that share. Then the rows off the fit give the only sense of spread.
  const auto magnitudes = view(objective.residuals()).cwiseAbs() / objective.scale(x);
  const double on_fit = real((magnitudes.array() <= 1e-6).count()) / n;
  return 0.45 * std::max(objective.residual_quantile(on_fit + (share * (1 - on_fit))), 1e-6);
}

// The second derivative of a smoothed kink is a kernel, so the smoothed Hessian is Powell's (1991)
// density estimate. But the fit pulls p rows onto the kink, most often those of high leverage,
// which would overstate the density just where it counts. They count as if left out of the fit. The
// constants were set by the coverage study in benchmarks/. The last pass must have been at x.
Matrix kernel_hessian(Objective& objective, std::span<const double> x, Curvature curvature) {
  const Index p = objective.coefficients();
  const double n = real(objective.rows());
  const double scale = objective.scale(x);
  const double width = kernel_width(objective, x);
  const double limit = scale * objective.residual_quantile((real(p) - 0.5) / (n - 1));
  std::vector<Index> pulled;
  for (Index i = 0; const double residual : objective.residuals()) {
    if (std::abs(residual) <= limit && std::ssize(pulled) < p) pulled.push_back(i);
    ++i;
  }
  objective.set_smoothing(width);
  Matrix hessian = hessian_of(objective.evaluate(x, curvature)).topLeftCorner(p, p);
  objective.set_smoothing(0);
  if (objective.statement().scale_model != nullptr) return hessian;

  const Matrix rows = objective.model().gather(x.first(p), pulled, p);
  const BoundLoss loss(objective.loss(), objective.shapes(x));
  const BoundLoss kernel(objective.loss(), objective.shapes(x), width);
  const double mean = objective.moments().psi_slope / n;
  const double pull = std::max(loss.at(1).psi, -loss.at(-1).psi) / mean;
  Vector weights = Vector::Zero(rows.rows());
  for (Index i = 0; i < std::ssize(pulled); ++i) {
    const double leverage = std::min(rows.row(i).head(p).squaredNorm() / n, 0.5);
    const double left_out = kernel.at(2 * pull * leverage / (1 - leverage)).psi_slope;
    weights[i] =
        (std::max(left_out, mean * (1 - leverage)) - kernel.at(rows(i, p) / scale).psi_slope) /
        square(scale);
  }
  if (curvature == Curvature::pooled) return hessian + weights.sum() * Matrix::Identity(p, p);
  return hessian + transposed_product(rows.leftCols(p), weights.asDiagonal() * rows.leftCols(p));
}

// The Hessian or, at a kink, a density estimate in its place.
Matrix bread(Objective& objective, std::span<const double> x, Curvature curvature) {
  const Index p = objective.coefficients();
  const bool kink = has_kink(objective, x);
  const Traits& traits = objective.loss().traits();
  Matrix hessian(p, p);
  if (kink && objective.size() == p) {
    objective.evaluate(x, Curvature::none);
  } else {
    // Least squares takes J'J for a curve too, as R's sandwich package does.
    const bool least_squares = traits.quadratic && objective.size() == p;
    Curvature smooth = Curvature::exact;
    if (least_squares)
      smooth = objective.structure().nonlinear ? Curvature::reweighted : Curvature::pooled;
    objective.set_smoothing(objective.finest_smoothing());
    hessian = hessian_of(objective.evaluate(x, kink ? Curvature::pooled : smooth));
    objective.set_smoothing(0);
  }
  if (!kink) return hessian;
  hessian.topLeftCorner(p, p) = kernel_hessian(objective, x, curvature);
  // The rows on the kink make these erratic, and under a symmetric density they average 0.
  if (traits.symmetric) {
    hessian.topRightCorner(p, hessian.cols() - p).setZero();
    hessian.bottomLeftCorner(hessian.rows() - p, p).setZero();
  }
  return hessian;
}

std::optional<Matrix> inverse_within_bounds(const Objective& objective, std::span<const double> x,
                                            const Matrix& hessian) {
  std::vector<Index> inside;
  for (Index j = 0; j < objective.size(); ++j) {
    if (!objective.is_at_bound(x, j)) inside.push_back(j);
  }
  const auto factor = Cholesky::of(hessian(inside, inside));
  if (!factor) return std::nullopt;
  Matrix inverse = Matrix::Zero(hessian.rows(), hessian.cols());
  inverse(inside, inside) = factor->inverse();
  return inverse;
}

Covariance singular(Index size, std::string kind) {
  return {Matrix::Constant(size, size, not_a_number),
          std::move(kind),
          infinity,
          {"there are no standard errors, since the loss has no curvature in some direction"}};
}

Covariance isotropic(const Objective& objective, double variance, std::string kind, double df) {
  return {variance * Matrix::Identity(objective.size(), objective.size()), std::move(kind), df};
}

// Huber (1981), section 7.6, with his correction for small samples.
Covariance robust_covariance(Objective& objective, const Solution& solution, double df) {
  const double n = real(objective.rows());
  const double p = real(objective.coefficients());
  const Moments sums = objective.moments();
  const double slope = sums.psi_slope / n;
  if (!(slope > 0)) return singular(objective.size(), "Huber");
  const double slope_variance = (sums.psi_slope_squared / n) - square(slope);
  const double correction = 1 + (p / n * slope_variance / square(slope));
  const double variance = square(correction * solution.scale / slope) * sums.psi_squared / df / n;
  if (objective.loss().traits().convex) return isotropic(objective, variance, "Huber", df);
  // Rows that a redescending loss rejects tell nothing, however far out in x they lie.
  const Matrix weighted = hessian_of(objective.evaluate(solution.x, Curvature::reweighted));
  const auto inverse = inverse_within_bounds(objective, solution.x, weighted);
  if (!inverse) return singular(objective.size(), "weighted Huber");
  return {*inverse * variance * objective.moments().weight / square(solution.scale),
          "weighted Huber", df};
}

Covariance kink_covariance(Objective& objective, const Solution& solution, Kind kind, double df) {
  const Index p = objective.coefficients();
  double psi_squared = -objective.loss().psi(1) * objective.loss().psi(-1);
  if (!objective.loss().traits().piecewise_linear) {
    psi_squared = objective.moments().psi_squared / real(objective.rows());
  }
  const double scale = objective.scale(solution.x);
  Matrix matrix =
      bread(objective, solution.x, kind == Kind::model ? Curvature::pooled : Curvature::exact);
  const std::optional<Matrix> inverse = inverse_within_bounds(objective, solution.x, matrix);
  std::vector<std::string> warnings;
  if (power_at_zero(objective.loss(), objective.shapes(solution.x)) < 1) {
    // The rows on a cusp have an infinite slope, so the kernel's smoothing serves here too.
    psi_squared = objective.moments().psi_squared / real(objective.rows());
    warnings.emplace_back(
        "the loss has a cusp at 0, and so many local minima. Its standard errors are rough: "
        "compare the bootstrap's");
  }
  std::string name = kind == Kind::model ? "kernel density" : "kernel sandwich";
  if (!inverse) return singular(objective.size(), std::move(name));
  matrix.topLeftCorner(p, p) =
      Matrix::Identity(p, p) * psi_squared * real(objective.rows()) / square(scale);
  return {congruent(*inverse, matrix), std::move(name), df, std::move(warnings)};
}

bool is_singular(Matrix meat) {
  meat.diagonal().array() -= 1e-13 * meat.trace();
  return !Cholesky::of(std::move(meat));
}

Covariance sandwich(Objective& objective, const Solution& solution, Kind kind,
                    const Clusters& clusters, double df) {
  std::string name(CovarianceRequest::name_of(kind));
  const auto inverse =
      inverse_within_bounds(objective, solution.x, bread(objective, solution.x, Curvature::exact));
  if (!inverse) return singular(objective.size(), std::move(name));
  const double n = real(objective.rows());
  const bool clustered = kind == Kind::cluster;
  const double groups = clustered ? real(clusters.count) : n;
  const int leverage_power = kind == Kind::hc3 ? 2 : (kind == Kind::hc2 ? 1 : 0);
  const Matrix meat = clustered ? cluster_score_products(objective, solution.x, clusters)
                                : score_products(objective, solution.x, leverage_power);
  double factor = kind == Kind::hc1 ? n / df : 1;
  if (clustered) factor = groups / (groups - 1) * (n - 1) / df;
  Covariance covariance{factor * congruent(*inverse, meat), std::move(name),
                        clustered ? groups - 1 : df};
  const Index p = objective.coefficients();
  if (groups > real(p) && is_singular(meat.topLeftCorner(p, p))) {
    covariance.warnings.push_back(fmt::format(
        "a {0} has a coefficient to itself, so a sandwich cannot see that {0}'s noise, and the "
        "standard errors that rest on it are too small",
        clustered ? "cluster" : "row"));
  }
  return covariance;
}

}  // namespace

bool has_kink(const Objective& objective, std::span<const double> x) {
  const Traits& traits = objective.loss().traits();
  if (traits.smooth || traits.piecewise_linear) return traits.piecewise_linear;
  return power_at_zero(objective.loss(), objective.shapes(x)) < 1.5 ||
         objective.loss().definition().has_kink_off_centre(objective.loss());
}

Covariance estimate_covariance(Estimator& estimator, const Solution& solution, Kind kind,
                               const Clusters& clusters) {
  Objective& objective = estimator.objective();
  const Traits& traits = objective.loss().traits();
  const double n = real(objective.rows());
  const double df = n - real(objective.coefficients());
  const bool from_model = kind == Kind::automatic || kind == Kind::model;
  const bool joint = objective.size() > objective.coefficients();

  if (df == 0 && !(from_model && estimator.scale_is_known() && !traits.robust && traits.smooth)) {
    return isotropic(objective, not_a_number, "none", not_a_number);
  }
  if (solution.ending == Ending::exact) return isotropic(objective, 0, "exact fit", df);
  if (!from_model) return sandwich(objective, solution, kind, clusters, df);
  if (has_kink(objective, solution.x)) return kink_covariance(objective, solution, kind, df);
  if (traits.robust) return robust_covariance(objective, solution, df);
  if (traits.quadratic && !joint) {
    const double variance = square(solution.scale) / objective.moments().psi_slope;
    if (estimator.scale_is_known())
      return isotropic(objective, variance, "least squares", infinity);
    return isotropic(objective, variance * n / df, "least squares", df);
  }
  const auto inverse =
      inverse_within_bounds(objective, solution.x, bread(objective, solution.x, Curvature::exact));
  if (!inverse) return singular(objective.size(), "observed information");
  return {*inverse, "observed information"};
}

}  // namespace mest
