#include "framework/model/linear_model.hpp"

namespace mest {

LinearModel::LinearModel(Design design, Basis basis)
    : design_(std::move(design)),
      basis_(std::move(basis)),
      whitens_blocks_(basis_.inflation() > 100 * ill_conditioned) {
  const Index rank = std::ssize(basis_.kept);
  for (Index j = 0; j < rank; ++j) design_.sources[j] = design_.sources[basis_.kept[j]];
  design_.sources.erase(design_.sources.begin() + rank, design_.sources.end() - 1);
  if (whitens_blocks_) identity_ = Matrix::Identity(rank, rank);

  Vector norms = basis_.norms.head(rank);
  const Matrix magnitudes = basis_.whitening.cwiseAbs();
  magnification_ = transposed_times(magnitudes, norms);
  for (Index j = 1; j < rank; ++j) norms[j] += std::abs(design_.sources[j].shift) * norms[0];
  uncentred_magnification_ = transposed_times(magnitudes, norms);
}

Vector LinearModel::prepare(std::span<const double> x) const {
  return -times(whitening(), view(x));
}

void LinearModel::load(const Vector& prepared, kernels::Rows rows, double* out) const {
  design_.rows->pack_scaled(design_.sources, rows, out);
  if (whitens_blocks_) transform_columns(basis_.whitening, size(), rows.count, out);
  double* response = out + (size() * kernels::block_stride);
  kernels::active().combine({out, size()}, prepared.data(), response, kernels::padded(rows.count),
                            response);
}

const Matrix& LinearModel::whitening() const {
  return whitens_blocks_ ? identity_ : basis_.whitening;
}

double LinearModel::rounding(std::span<const double> x, double spread) const {
  return epsilon * (magnification_.array() * (view(x).array().abs() + spread)).sum();
}

double LinearModel::exactness(std::span<const double> x) const {
  const double offset = std::abs(design_.sources.back().shift) * basis_.norms[0];
  return 2 * epsilon * (offset + uncentred_magnification_.dot(view(x).cwiseAbs()));
}

Vector LinearModel::coefficients(std::span<const double> x) const {
  Vector values = basis_.least_squares_coefficients;
  if (view(x) != basis_.least_squares) {
    values = times(basis_.whitening, view(x));
    if (has_intercept()) values[0] = basis_.intercept_row.dot(view(x)) + design_.sources.back().shift;
  }
  for (Index j = 0; j < size(); ++j) values[j] *= coefficient_unit(j);
  return values;
}

Matrix LinearModel::coefficient_map() const {
  Matrix map = basis_.whitening.transpose();
  if (has_intercept()) map.col(0) = basis_.intercept_row;
  return map;
}

}  // namespace mest
