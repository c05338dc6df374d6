#pragma once

#include "framework/expression/program.hpp"
#include "framework/linear_algebra.hpp"
#include "framework/model/row_set.hpp"

namespace mest {

/// A nonlinear prediction on the caller's columns. Its inputs are the columns, then the parameters.
class Curve {
 public:
  Curve(Expr prediction, std::span<const kernels::Source> columns, VectorView response,
        Index parameters);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const Expr& prediction() const { return prediction_; }

  /// The median size of the scaled response in a sample of the rows.
  [[nodiscard]] double typical_response(const RowSet& set) const;

  /// For load(), at these values of the parameters.
  [[nodiscard]] std::vector<double> bind(const Vector& parameters) const;
  /// A block of the derivatives and then the residuals, times the rows' scales if `scaled`.
  void load(std::span<const double> bound, const RowSet& set, kernels::Rows rows, bool scaled,
            double* out) const;

  /// The same for the second derivatives, in the order of an upper triangle's columns.
  [[nodiscard]] std::vector<double> bind_second(const Vector& parameters) const;
  void load_second(std::span<const double> bound, const RowSet& set, kernels::Rows rows,
                   double* out) const;

 private:
  void run(const Program& program, std::span<const double> bound, const RowSet& set,
           kernels::Rows rows, bool scaled, double* out) const;

  Expr prediction_;
  Index size_;
  std::vector<kernels::Source> sources_;  // The columns, then the response.
  std::vector<Expr> first_outputs_;
  Program first_;
  Program second_;
};

}  // namespace mest
