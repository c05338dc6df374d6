// What can be learnt of a loss by evaluating it.
#pragma once

#include <mest/loss.hpp>

#include <optional>
#include <span>
#include <vector>

namespace mest {

/// Values of u from -1000 to 1000, dense near the centre, in order and symmetric. None is 0.
const std::vector<double>& probe_points();

/// The loss's values(), and then others spread over the range of each shape that is estimated.
std::vector<std::vector<double>> probe_shapes(const Loss& loss);

/// The power of |u| that the loss follows at 0: 1 at a kink, and 2 or more where it is smooth.
double power_at_zero(const Loss& loss, std::span<const double> shapes);

/// A place other than 0 where psi jumps.
std::optional<double> kink_off_centre(const Loss& loss, std::span<const double> shapes);

/// A place other than 0 where the loss itself jumps.
std::optional<double> jump_in_value(const Loss& loss, std::span<const double> shapes);

/// The traits that hold at every probe. `robust` is the loss's own.
Traits observed_traits(const Loss& loss);

}  // namespace mest
