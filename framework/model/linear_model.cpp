#include "framework/model/linear_model.hpp"

#include "framework/fail.hpp"
#include "framework/model/wild_rows.hpp"

namespace mest {

std::unique_ptr<LinearModel> make_linear_model(Design design, bool ignore_wild_rows, BasisUse use) {
  std::optional<Basis> basis = orthonormalise(design, use);
  if (basis && ignore_wild_rows) basis = without_wild_rows(design, std::move(*basis), use);
  if (!basis) return nullptr;
  if (basis->kept.empty()) fail("there is nothing to fit: every column of the model is 0");
  return std::make_unique<LinearModel>(std::move(design), std::move(*basis));
}

LinearModel::LinearModel(Design design, Basis basis)
    : BasisModel(std::move(design), std::move(basis)) {
  kept_sources_.reserve(size() + 1);
  for (const Index j : this->basis().kept) kept_sources_.push_back(this->design().sources[j]);
  kept_sources_.push_back(this->design().sources.back());

  Vector norms = this->basis().norms.head(size());
  const Matrix magnitudes = this->basis().whitening.cwiseAbs();
  magnification_ = transposed_times(magnitudes, norms);
  for (Index j = 1; j < size(); ++j) norms[j] += std::abs(kept_sources_[j].shift) * norms[0];
  uncentred_magnification_ = transposed_times(magnitudes, norms);
}

Vector LinearModel::prepare(std::span<const double> x) const {
  Vector negated = times(whitening(), view(x));
  negated *= -1;
  return negated;
}

void LinearModel::load(const Vector& prepared, kernels::Rows rows, double* out) const {
  if (!whitens_blocks())
    return design().rows->pack_scaled(kept_sources_, rows, out, prepared.data());
  design().rows->pack_scaled(kept_sources_, rows, out);
  whiten_if_needed(rows.count, out);
  double* response = out + (size() * kernels::block_stride);
  kernels::active().combine({out, size()}, prepared.data(), response, kernels::padded(rows.count),
                            response);
}

double LinearModel::rounding(std::span<const double> x, double spread) const {
  return epsilon * (magnification_.array() * (view(x).array().abs() + spread)).sum();
}

double LinearModel::exactness(std::span<const double> x) const {
  const double offset = std::abs(kept_sources_.back().shift) * basis().norms[0];
  return 2 * epsilon * (offset + uncentred_magnification_.dot(view(x).cwiseAbs()));
}

Vector LinearModel::coefficients(std::span<const double> x) const {
  Vector kept = basis().least_squares_coefficients;
  if (view(x) != basis().least_squares) {
    kept = times(basis().whitening, view(x));
    if (has_intercept()) kept[0] = basis().intercept_row.dot(view(x)) + kept_sources_.back().shift;
  }
  Vector all = Vector::Constant(design().size(), not_a_number);
  for (Index j = 0; j < size(); ++j) all[basis().kept[j]] = kept[j] * coefficient_unit(j);
  return all;
}

}  // namespace mest
