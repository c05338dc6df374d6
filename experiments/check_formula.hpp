// The checks that look at a loss's formula, across the range of its shapes, and fit nothing.
#pragma once

#include <mest/check.hpp>

namespace mest {

Finding check_values(const Loss& loss);
Finding check_derivatives(const Loss& loss);
Finding check_traits(const Loss& loss);
Finding check_density(const Loss& loss);

}  // namespace mest
