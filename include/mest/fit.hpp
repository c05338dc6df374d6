// Fits may run at the same time on several threads. Bad input throws InputError.
#pragma once

#include <mest/error.hpp>
#include <mest/loss.hpp>
#include <mest/options.hpp>
#include <mest/read.hpp>
#include <mest/result.hpp>
#include <mest/table.hpp>
#include <mest/views.hpp>

#include <functional>
#include <span>
#include <string_view>

namespace mest {

/// fit(table, "y ~ x + log(z)", Huber{}, {.weights = "w"}). Rows with a missing value are dropped.
Fit fit(const Table& table, std::string_view formula, const Loss& loss,
        const Options& options = {});

/// fit(x, y, Laplace{}) on the caller's own Eigen matrix and vector, which are not copied.
/// An intercept is added unless Options::intercept is false.
Fit fit(MatrixView x, VectorView y, const Loss& loss, const Options& options = {});

/// A curve's columns or parameters. An index past the end throws InputError.
struct CurveInputs : std::span<const Expr> {
  std::string_view kind;

  const Expr& operator[](std::size_t index) const;
};

/// A nonlinear model of one row's columns and the parameters in Options::start. It is traced, as a
/// loss is, so its derivatives are exact:
///
///     const auto decay = [](auto x, auto b) { return b[0] * exp(-b[1] * x[0]); };
///     fit(x, y, decay, Huber{}, {.start = {{"height", 1}, {"rate", 0.1}}});
using CurveFunction = std::function<Expr(CurveInputs x, CurveInputs b)>;
Fit fit(MatrixView x, VectorView y, const CurveFunction& curve, const Loss& loss,
        const Options& options);

/// For ReadOptions: the columns that a fit may use, unless a `.` stands for all, and those that are
/// taken out of the `.`.
std::optional<std::vector<std::string>> columns_used(std::string_view formula,
                                                     const Options& options);
std::vector<std::string> columns_removed(std::string_view formula, const Options& options);

}  // namespace mest
