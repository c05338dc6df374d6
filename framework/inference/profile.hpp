#pragma once

#include "framework/inference/covariance.hpp"
#include "framework/result/record.hpp"

namespace mest {

/// Puts profile-likelihood intervals in place of those of the record that would not cover. Where
/// the curvature misleads too, it gives the covariance that the intervals imply.
std::optional<Covariance> profile_where_needed(Estimator& estimator, const Solution& solution,
                                               const Covariance& covariance, FitRecord& record);

}  // namespace mest
