// A shape that skews a density can have a maximum on each side of symmetry, and an inflection at
// it.
#pragma once

#include "framework/estimation/maxima.hpp"

namespace mest {

/// A start at symmetry gives no step any guide, so this leans it the way of the residuals.
std::vector<double> leaning(Objective& objective, std::vector<double> x);

/// A few far rows, which a pilot's sample may lack, can make a slight skew the other way the
/// better.
void try_mirrored_skew(const Objective& objective, Search& search,
                       const std::vector<double>& neutral);

/// Whether the best skew is so far from `neutral`, on so many rows, as to have no rival.
bool is_clearly_skewed(const Objective& objective, const Search& search,
                       const std::vector<double>& neutral);

}  // namespace mest
