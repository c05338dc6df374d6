// Gaussian noise whose variance in row i is sigma^2 / w_i: weighted least squares. Weights belong
// to the problem and work under every loss, so these are only plain names for the commonest case.
#pragma once

#include <mest/fit.hpp>
#include <mest/losses/gaussian.hpp>

#include <string_view>
#include <utility>

namespace mest {

inline Fit fit_weighted_gaussian(const Table& table, std::string_view formula, RowValues weights,
                                 Options options = {}) {
  options.weights = std::move(weights);
  return fit(table, formula, Gaussian{}, options);
}

inline Fit fit_weighted_gaussian(MatrixView x, VectorView y, VectorView weights,
                                 Options options = {}) {
  options.weights = weights;
  return fit(x, y, Gaussian{}, options);
}

}  // namespace mest
