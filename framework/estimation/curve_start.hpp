// Takes the user's start for a curve into the valley of the optimum, where a solver's local steps
// can be trusted.
#pragma once

#include <mest/loss.hpp>

#include "framework/model/curve.hpp"

namespace mest {

/// The rows on which starts are tried.
RowSet curve_sample(const RowSet& rows, Index most_rows);

/// Works on a sample of at most `most_rows`. Gives the start itself if nothing is better.
Vector approach_curve(const Curve& curve, const Vector& start, const RowSet& rows, Index most_rows,
                      const Loss& loss, std::uint64_t seed);

/// A start that no outlier can capture, if there are signs that some captured the one `reached`.
std::optional<Vector> resistant_curve(const Curve& curve, const Vector& start,
                                      const Vector& reached, const RowSet& rows, Index most_rows,
                                      std::uint64_t seed);

}  // namespace mest
