#pragma once

#include "framework/model/basis.hpp"

namespace mest {

/// Rows such as fill values swamp a column, and leave the other rows no spread in the coordinates.
/// This is the basis of those others, or `whole` itself if no row is wild.
std::optional<Basis> without_wild_rows(const Design& design, Basis whole, BasisUse use);

}  // namespace mest
