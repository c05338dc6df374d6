#pragma once

#include "framework/model/basis.hpp"
#include "framework/model/design.hpp"
#include "framework/model/model.hpp"

namespace mest {

/// A model whose coordinates x come from orthonormalising a design, and map back to the user's
/// coefficients. Aliased columns have no coordinate.
class BasisModel : public Model {
 public:
  [[nodiscard]] Index rows() const final { return design_.rows->size; }
  [[nodiscard]] Index size() const final { return std::ssize(basis_.kept); }
  [[nodiscard]] const Matrix& whitening() const final {
    return whitens_blocks_ ? identity_ : basis_.whitening;
  }
  [[nodiscard]] double inflation() const final { return whitens_blocks_ ? 1 : basis_.inflation; }

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] bool has_intercept() const { return design_.intercept; }
  /// One of the model's units of response, in the user's units.
  [[nodiscard]] double unit() const { return 1 / design_.sources.back().factor; }

  /// All of the user's coefficients, aliased ones included.
  [[nodiscard]] virtual Vector coefficients(std::span<const double> x) const = 0;
  /// The jth coefficient that is kept is coefficient_unit(j) * (column j of coefficient_map())' x
  /// plus a constant. The units stand apart so that a variance overflows no sooner than its root.
  [[nodiscard]] Matrix coefficient_map() const {
    Matrix map = basis_.whitening.transpose();
    if (has_intercept()) map.col(0) = basis_.intercept_row;
    return map;
  }
  [[nodiscard]] double coefficient_unit(Index j) const {
    return design_.sources[basis_.kept[j]].factor * unit();
  }

 protected:
  BasisModel(Design design, Basis basis)
      : design_(std::move(design)),
        basis_(std::move(basis)),
        whitens_blocks_(basis_.inflation > 100 * ill_conditioned),
        identity_(whitens_blocks_ ? Matrix::Identity(size(), size()) : Matrix::Identity(0, 0)) {}

  /// Ill-conditioned columns are orthonormalised in each block, before anything is summed.
  [[nodiscard]] bool whitens_blocks() const { return whitens_blocks_; }
  void whiten_if_needed(Index count, double* block) const {
    if (whitens_blocks_) transform_columns(basis_.whitening, size(), count, block);
  }

 private:
  Design design_;
  Basis basis_;
  bool whitens_blocks_;
  Matrix identity_;
};

}  // namespace mest
