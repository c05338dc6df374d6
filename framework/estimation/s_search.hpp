#pragma once

#include "framework/estimation/start.hpp"

namespace mest {

/// A start near the S-estimate of a linear model, by the fast S algorithm of Salibian-Barrera and
/// Yohai (2006). `others` also compete. Its scale is 0 if it fits most of a sample exactly.
Start search_s_estimate(const Model& model, const Starts& others, std::uint64_t seed);

/// How many random subsets to try on a sample of this size.
Index subset_count(Index rows, Index coefficients);

}  // namespace mest
