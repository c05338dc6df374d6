#pragma once

#include <mest/loss.hpp>

#include <array>
#include <memory>
#include <optional>

namespace mest {

/// A loss at a scale, in the forms that a least-squares solver needs: its cost is rho(r / scale)
/// less the minimum of rho. A kink is rounded off over 1e-6 scales. See mest/ceres.hpp.
class Penalty {
 public:
  /// At the loss's values(). Throws InputError unless the scale is positive and rho has a minimum.
  explicit Penalty(const Loss& loss, double scale = 1);

  [[nodiscard]] bool is_symmetric() const;

  /// Twice the cost as a function of r^2, and two derivatives. They are always finite, the first is
  /// never negative, and the second is positive only if the first is.
  [[nodiscard]] std::array<double, 3> of_square(double square) const;

  struct Root {
    double value;  ///< Half its square is the cost.
    double slope;
  };
  /// Nothing, where the loss has no finite value.
  [[nodiscard]] std::optional<Root> signed_root(double residual) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace mest
