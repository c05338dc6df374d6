#include "framework/model/curve_model.hpp"

#include "framework/kernels/block.hpp"

namespace mest {

std::unique_ptr<CurveModel> make_curve_model(const Curve& curve, const Vector& anchor,
                                             std::shared_ptr<const RowSet> rows) {
  const auto linearised = [&curve, bound = curve.bind(anchor), set = rows.get()](
                              kernels::Rows block, bool scaled, double* out) {
    curve.load(bound, *set, block, scaled, out);
  };
  Design design(curve.size(), linearised, std::move(rows));
  std::optional<Basis> basis = orthonormalise(design);
  if (!basis || basis->kept.empty() || !basis->whitening.allFinite()) return nullptr;
  return std::make_unique<CurveModel>(curve, anchor, std::move(design), std::move(*basis));
}

CurveModel::CurveModel(const Curve& curve, Vector anchor, Design design, Basis basis)
    : BasisModel(std::move(design), std::move(basis)),
      curve_(curve),
      anchor_(std::move(anchor)),
      first_bound_size_(curve.bind(anchor_).size()),
      magnitude_(curve.typical_response(*this->design().rows) +
                 anchor_(this->basis().kept).cwiseAbs().dot(this->basis().norms.head(size()))) {}

Vector CurveModel::coefficients(std::span<const double> x) const {
  Vector parameters = anchor_;
  parameters(basis().kept) += times(basis().whitening, view(x));
  return parameters;
}

Vector CurveModel::prepare(std::span<const double> x) const {
  const Vector parameters = coefficients(x);
  std::vector<double> bound = curve_.bind(parameters);
  const std::vector<double> second = curve_.bind_second(parameters);
  bound.insert(bound.end(), second.begin(), second.end());
  return view(bound);
}

void CurveModel::load(const Vector& prepared, kernels::Rows rows, double* out) const {
  if (size() == curve_.size()) {
    curve_.load(span_of(prepared), *design().rows, rows, true, out);
  } else {
    const Block all(curve_.size() + 1);
    curve_.load(span_of(prepared), *design().rows, rows, true, all[0]);
    for (Index j = 0; j <= size(); ++j) {
      std::copy_n(all[j < size() ? basis().kept[j] : curve_.size()], kernels::padded(rows.count),
                  out + (j * kernels::block_stride));
    }
  }
  whiten_if_needed(rows.count, out);
}

void CurveModel::load_second(const Vector& prepared, kernels::Rows rows, double* out) const {
  curve_.load_second(span_of(prepared).subspan(first_bound_size_), *design().rows, rows, out);
}

Matrix CurveModel::whiten_second(const Vector& sums) const {
  Matrix whole(curve_.size(), curve_.size());
  for (Index j = 0; j < curve_.size(); ++j)
    whole.col(j).head(j + 1) = sums.segment(j * (j + 1) / 2, j + 1);
  mirror_upper(whole);
  // Where the curve has a cusp in some row, Gauss-Newton's curvature must do alone.
  if (!whole.allFinite()) whole.setZero();
  return congruent(basis().whitening, whole(basis().kept, basis().kept));
}

double CurveModel::rounding(std::span<const double> /*x*/, double spread) const {
  return epsilon * (magnitude_ + spread * std::sqrt(basis().inflation));
}

double CurveModel::exactness(std::span<const double> /*x*/) const {
  return 2 * epsilon * magnitude_;
}

}  // namespace mest
