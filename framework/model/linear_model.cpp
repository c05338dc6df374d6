#include "framework/model/linear_model.hpp"

#include "framework/fail.hpp"

namespace mest {
namespace {

// The design without the rows that lie a million spreads out in some column, if there are such.
std::optional<Design> without_wild_rows(const Design& design, const Basis& basis) {
  constexpr double wild = 1e6;
  const RowSet& rows = *design.rows;
  const double reach = std::sqrt(real(rows.size)) / (design.intercept ? basis.norms[0] : 1);
  bool swamped = std::ssize(basis.kept) < design.size();  // A wild row can make columns look alike.
  for (std::size_t k = 0; k < basis.kept.size(); ++k) {
    const double spread = design.spreads[basis.kept[k]];
    swamped |= spread > 0 && basis.norms[static_cast<Index>(k)] * reach > wild * spread;
  }
  if (!swamped) return std::nullopt;
  std::vector<Index> tame;
  for (Index i = 0; i < rows.size; ++i) {
    bool is_tame = true;
    for (Index j = 0; j < design.size(); ++j) {
      if (design.spreads[j] > 0)
        is_tame &= std::abs(design.value(i, j)) <= wild * design.spreads[j];
    }
    if (is_tame) tame.push_back(i);
  }
  if (std::ssize(tame) == rows.size || 2 * std::ssize(tame) <= rows.size + design.size())
    return std::nullopt;
  Design trimmed = design;
  trimmed.rows = std::make_shared<RowSet>(rows.subset(tame));
  return trimmed;
}

}  // namespace

std::unique_ptr<LinearModel> make_linear_model(Design design, bool ignore_wild_rows,
                                               kernels::Precision precision) {
  std::optional<Basis> basis = orthonormalise(design, precision);
  if (basis && ignore_wild_rows) {
    if (const auto trimmed = without_wild_rows(design, *basis))
      basis = orthonormalise(*trimmed, precision);
  }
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
  return -times(whitening(), view(x));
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
