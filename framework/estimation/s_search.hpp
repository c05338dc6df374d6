#pragma once

#include "framework/estimation/start.hpp"

namespace mest {

enum class Effort : std::uint8_t {
  any_valley,  ///< Enough to resist bad leverage, and to meet an exact fit.
  deepest_valley,
};

/// A start near the S-estimate of a linear model, by the fast S algorithm of Salibian-Barrera and
/// Yohai (2006). `others` also compete. Its scale is 0 if it fits most of a sample exactly.
Start search_s_estimate(const Model& model, const Starts& others, Effort effort,
                        std::uint64_t seed);

/// How many random subsets to try on a sample of this size.
Index subset_count(Index rows, Index coefficients, Effort effort = Effort::deepest_valley);

}  // namespace mest
