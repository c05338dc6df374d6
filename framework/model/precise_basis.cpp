// The normal equations in double-double. They square the condition number, but start from 32
// digits, so they match QR in doubles at its best, in one pass and with no copy of the data.
#include "framework/kernels/block.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/model/basis.hpp"

#include <algorithm>

namespace mest {
namespace {

class PreciseMatrix {
 public:
  PreciseMatrix(Index rows, Index columns)
      : stride_(kernels::padded(rows)), values_(2 * stride_ * columns) {}

  DoubleDouble operator()(Index i, Index j) const { return {high(j)[i], high(j)[stride_ + i]}; }
  void set(Index i, Index j, DoubleDouble value) {
    values_[(2 * j * stride_) + i] = value.high;
    values_[(((2 * j) + 1) * stride_) + i] = value.low;
  }
  /// Over the first `count` rows, past which one of the two columns must be 0.
  [[nodiscard]] DoubleDouble dot(Index j, const PreciseMatrix& other, Index k, Index count) const {
    return kernels::active().dot_precisely(high(j), high(j) + stride_, other.high(k),
                                           other.high(k) + other.stride_, kernels::padded(count));
  }
  [[nodiscard]] const double* high(Index j) const { return &values_[2 * j * stride_]; }

 private:
  Index stride_;
  std::vector<double> values_;
};

// The upper triangle, column by column, as pairs of a high and a low part.
class PreciseGram {
 public:
  explicit PreciseGram(const Design& design);

  DoubleDouble operator()(Index i, Index j) const {
    return {sums_[(j * (j + 1)) + (2 * i)], sums_[(j * (j + 1)) + (2 * i) + 1]};
  }
  [[nodiscard]] bool finite_before_response() const {
    return std::all_of(sums_.begin(), sums_.end() - 2, [](double x) { return std::isfinite(x); });
  }

 private:
  static void add(double* sum, DoubleDouble more) {
    const DoubleDouble total = DoubleDouble{sum[0], sum[1]} + more;
    sum[0] = total.high;
    sum[1] = total.low;
  }
  static void join(std::span<double> sums, std::span<const double> more) {
    for (std::size_t i = 0; i < sums.size(); i += 2) add(&sums[i], {more[i], more[i + 1]});
  }

  std::vector<double> sums_;
};

PreciseGram::PreciseGram(const Design& design) : sums_((design.size() + 1) * (design.size() + 2)) {
  const Index size = design.size() + 1;
  const auto chunk = [&](Index first, Index last, double* sums) {
    const kernels::Table& kernel = kernels::active();
    const Block high(size + 1);
    const Block low(size);
    for (Index i = first; i < last; i += kernels::block_rows) {
      const kernels::Rows rows{i, std::min(kernels::block_rows, last - i)};
      const Index count = kernels::padded(rows.count);
      design.load(rows, false, high[0]);
      design.rows->pack_scales(rows, high[size]);
      double* sum = sums;
      for (Index j = 0; j < size; ++j) {
        kernel.centre_precisely(design.sources[j].shift, high[size], count, high[j], low[j]);
        for (Index k = 0; k <= j; ++k, sum += 2) {
          add(sum, kernel.dot_precisely(high[k], low[k], high[j], low[j], count));
        }
      }
    }
  };
  sum_over_rows(design.rows->size, size * size, sums_, std::cref(chunk), join);
}

// Cholesky in the columns' own order, passing over each that the earlier ones explain.
class Factorisation {
 public:
  Factorisation(const Design& design, const PreciseGram& gram)
      : design_(design), gram_(gram), root_(design.size() + 1, design.size() + 1) {
    for (Index j = 0; j < design.size(); ++j) {
      const DoubleDouble left = eliminate(j);
      if (is_aliased(j, left.high)) continue;
      root_.set(rank(), rank(), square_root(left));
      kept_.push_back(j);
    }
    residual_ = eliminate(design.size());
  }

  [[nodiscard]] Basis basis() const;

 private:
  [[nodiscard]] Index rank() const { return std::ssize(kept_); }

  // Fills the next column of the root, and gives the sum of squares that is left unexplained.
  DoubleDouble eliminate(Index column) {
    for (Index i = 0; i < rank(); ++i) root_.set(i, rank(), {});
    for (Index i = 0; i < rank(); ++i) {
      root_.set(i, rank(),
                (gram_(kept_[i], column) - root_.dot(i, root_, rank(), i)) / root_(i, i));
    }
    return gram_(column, column) - root_.dot(rank(), root_, rank(), rank());
  }

  [[nodiscard]] double uncentred_norm(Index column) const {
    const double offset = std::abs(design_.sources[column].shift) * std::sqrt(gram_(0, 0).high);
    return std::sqrt(gram_(column, column).high) + offset;
  }

  // A column is aliased if what is left of it could come from rounding: of its own last digits, as
  // files hold them, or of the columns that explain it. Offsets matter only as they cost digits.
  [[nodiscard]] bool is_aliased(Index column, double left) const {
    if (!(left > square(1e-12) * gram_(column, column).high)) return true;
    double magnitude = uncentred_norm(column);
    if (left > square(1e-6 * magnitude)) return false;
    Vector share = Eigen::Map<const Vector>(root_.high(rank()), rank());
    for (Index i = rank() - 1; i >= 0; --i) {
      share[i] /= root_(i, i).high;
      share.head(i) -= share[i] * Eigen::Map<const Vector>(root_.high(i), i);
      magnitude += std::abs(share[i]) * uncentred_norm(kept_[i]);
    }
    return left <= square(8 * epsilon * magnitude);
  }

  const Design& design_;
  const PreciseGram& gram_;
  PreciseMatrix root_;
  std::vector<Index> kept_;
  DoubleDouble residual_;
};

Basis Factorisation::basis() const {
  const double root_rows = std::sqrt(real(design_.rows->size));
  Basis basis{.kept = kept_,
              .whitening = Matrix::Zero(rank(), rank()),
              .intercept_row = Vector(design_.intercept ? rank() : 0),
              .norms = Vector(rank() + 1),
              .least_squares = Eigen::Map<const Vector>(root_.high(rank()), rank()) / root_rows,
              .least_squares_coefficients = Vector(rank()),
              .residual_sum_of_squares = std::max(residual_.high, 0.0)};
  // Row i of the map to uncentred coefficients solves R'w = e_i, where the intercept's e_0 also
  // takes in the shifts. The rows of the whitening are the same without them.
  PreciseMatrix row(rank() + 1, 1);
  const auto solve_row = [&](Index i, bool uncentre, auto&& out) {
    for (Index k = 0; k < rank(); ++k) row.set(k, 0, {});
    for (Index k = i; k < rank(); ++k) {
      const double other = uncentre ? -design_.sources[kept_[k]].shift : 0;
      row.set(k, 0, (DoubleDouble{k == i ? 1 : other} - row.dot(0, root_, k, k)) / root_(k, k));
      out[k] = row(k, 0).high * root_rows;
    }
    const DoubleDouble shift{uncentre ? design_.sources.back().shift : 0};
    basis.least_squares_coefficients[i] = (row.dot(0, root_, rank(), rank()) + shift).high;
  };
  for (Index i = 0; i < rank(); ++i) solve_row(i, false, basis.whitening.row(i));
  if (design_.intercept) solve_row(0, true, basis.intercept_row);
  for (Index i = 0; i <= rank(); ++i) {
    const Index column = i < rank() ? kept_[i] : design_.size();
    basis.norms[i] = std::sqrt(gram_(column, column).high) / root_rows;
  }
  basis.inflation = worst_inflation(basis);
  return basis;
}

}  // namespace

std::optional<Basis> orthonormalise_precisely(const Design& design) {
  const PreciseGram gram(design);
  if (!gram.finite_before_response()) return std::nullopt;
  return Factorisation(design, gram).basis();
}

}  // namespace mest
