#pragma once

#include <mest/loss.hpp>

namespace mest {

/// The same loss, with logs such as those of cosh(u), pnorm(u) or a mixture of normals taken before
/// their arguments can overflow or underflow. A log that stays finite in the tails is left alone.
Expr with_stable_logs(const Expr& rho, std::span<const Shape> shapes);

}  // namespace mest
