// The covariance of the parameters x. docs/theory.md defines each estimator.
#pragma once

#include "framework/estimation/estimator.hpp"

#include <string>

namespace mest {

struct CovarianceRequest {
  enum class Kind : std::uint8_t { automatic, model, hc0, hc1, hc2, hc3, cluster, bootstrap };
  Kind kind = Kind::automatic;
  std::string cluster_column;

  /// Throws InputError.
  static CovarianceRequest parse(std::string_view text);
};

/// Each row's cluster, numbered from 0.
struct Clusters {
  std::vector<std::int32_t> of_row;
  Index count = 0;
};

struct Covariance {
  Matrix matrix;  ///< 0 for a shape at its bound; NaN where there is no estimate.
  std::string kind;
  double degrees_of_freedom = infinity;
  std::vector<std::string> warnings = {};
};

/// For every kind but the bootstrap.
Covariance estimate_covariance(Estimator& estimator, const Solution& solution,
                               CovarianceRequest::Kind kind, const Clusters& clusters);

/// Whether the loss is so near to a kink that its Hessian is too erratic to invert.
bool has_kink(const Objective& objective, std::span<const double> x);

}  // namespace mest
