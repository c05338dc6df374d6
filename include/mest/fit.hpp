// Fits may run at the same time on several threads. Bad input throws InputError.
#pragma once

#include <mest/error.hpp>
#include <mest/loss.hpp>
#include <mest/options.hpp>
#include <mest/result.hpp>
#include <mest/table.hpp>
#include <mest/views.hpp>

#include <string_view>

namespace mest {

/// fit(table, "y ~ x + log(z)", Huber{}, {.weights = "w"}). Rows with a missing value are dropped.
Fit fit(const Table& table, std::string_view formula, const Loss& loss,
        const Options& options = {});

/// fit(x, y, Laplace{}) on the caller's own Eigen matrix and vector, which are not copied.
/// An intercept is added unless Options::intercept is false.
Fit fit(MatrixView x, VectorView y, const Loss& loss, const Options& options = {});

}  // namespace mest
