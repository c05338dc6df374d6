// A fit's inputs, from a table and a formula or from a matrix, checked and reduced to numbers.
#pragma once

#include <mest/fit.hpp>

#include "framework/data/covariance_request.hpp"
#include "framework/estimation/estimator.hpp"
#include "framework/formula/frame.hpp"

namespace mest {

class Inputs {
 public:
  /// All throw InputError.
  Inputs(const Table& table, std::string_view formula, const Options& options);
  Inputs(MatrixView x, VectorView y, const Options& options);
  Inputs(MatrixView x, VectorView y, const CurveFunction& curve, const Options& options);

  /// The rows that take part, judged by their weights and labels alone or, with `thorough`, by
  /// every column. That costs a pass, so it waits until the fit has met a value that is not finite.
  /// The rows decide a factor's levels, so regression() is complete only after this.
  [[nodiscard]] std::shared_ptr<const RowSet> select_rows(bool thorough);
  /// Whether a fit could go on without meeting them: an indicator or a branch not taken does.
  [[nodiscard]] bool hides_missing_values() const;
  [[nodiscard]] Clusters clusters(const RowSet& rows) const;
  /// Names what is not finite, when the data themselves are.
  [[noreturn]] void report_not_finite(const RowSet& used);
  /// Throws InputError if the fit has followed huge responses too far to serve the other rows.
  void check_digits(const Estimation& found);

  [[nodiscard]] const Regression& regression() const { return regression_; }
  [[nodiscard]] const CovarianceRequest& covariance() const { return covariance_; }
  [[nodiscard]] const std::string& formula_text() const { return formula_text_; }
  /// Both are absent for a matrix.
  [[nodiscard]] const std::optional<Formula>& formula() const { return formula_; }
  [[nodiscard]] const std::optional<Formula>& scale_formula() const { return scale_formula_; }
  /// Of the coefficients. Empty for the columns of a matrix.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string>& scale_names() const { return scale_names_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] Index rows() const { return regression_.response.size; }
  [[nodiscard]] Index rows_dropped() const { return rows_dropped_; }

 private:
  [[noreturn]] void report_no_rows();
  std::vector<kernels::Source> expand(Formula& formula, Frame& frame, const RowSet& rows,
                                      std::vector<std::string>& names);
  void read_curve(const Expr& prediction, const Options& options);
  void read_options(const Options& options);
  [[nodiscard]] std::optional<NamedValues> resolve(const RowValues& given, std::string_view role,
                                                   bool labels) const;
  [[nodiscard]] const std::vector<NamedValues>& variables();
  [[nodiscard]] bool has_row_scales() const;
  [[nodiscard]] std::shared_ptr<RowSet> usable_rows(bool thorough);
  [[nodiscard]] RowVector<double> row_scales() const;
  [[nodiscard]] bool keeps(Index row, std::span<const NamedValues> columns);
  [[nodiscard]] std::string place(Index row, std::string_view column) const;
  [[nodiscard]] std::string place(Index row) const;

  const Table* table_ = nullptr;
  std::string formula_text_;
  std::optional<Formula> formula_;
  std::optional<Formula> scale_formula_;
  std::optional<Frame> frame_;
  std::optional<Frame> scale_frame_;
  std::vector<std::string> names_;
  std::vector<std::string> scale_names_;
  std::vector<std::string> warnings_;
  /// The response, and every variable.
  std::vector<NamedValues> variables_;
  Regression regression_;
  CovarianceRequest covariance_;
  std::optional<NamedValues> weights_;
  std::optional<NamedValues> sigma_;
  std::optional<NamedValues> cluster_;
  Index rows_dropped_ = 0;
};

}  // namespace mest
