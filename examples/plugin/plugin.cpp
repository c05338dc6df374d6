// mest fit data.csv "y ~ x" --plugin libtwo_piece_t.so --loss two_piece_t --solver gradient-descent
#include <mest/plugin.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace {

/// Student's t, stretched by gamma on the right and shrunk by it on the left (Fernandez and Steel,
/// 1998).
struct TwoPieceT {
  static constexpr auto name = "two_piece_t";
  static constexpr auto summary = "heavy tails, skewed to either side";
  static constexpr std::array shapes{mest::Shape{.name = "df", .start = 4, .above = 0},
                                     mest::Shape{.name = "gamma", .start = 1, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& df, const T& gamma) const {
    const T v = ifelse(u < 0.0, u * gamma, u / gamma);
    return 0.5 * (df + 1.0) * log1p(v * v / df);
  }
  // Optional: without it, mest integrates the density.
  template <class T>
  T log_normaliser(const T& df, const T& gamma) const {
    return lgamma(0.5 * df) - lgamma(0.5 * (df + 1.0)) + 0.5 * log(mest::pi * df) +
           log(0.5 * (gamma + 1.0 / gamma));
  }
};

/// Steepest descent, whose step grows until it overshoots.
class GradientDescent final : public mest::Solver {
 public:
  [[nodiscard]] std::string name() const override { return "gradient-descent"; }
  [[nodiscard]] std::string summary() const override { return "steepest descent, as an example"; }
  [[nodiscard]] std::optional<std::string> refusal(
      const mest::Structure& structure) const override {
    if (!structure.traits.smooth) return "whose loss has a kink";
    return std::nullopt;
  }

  void minimise(mest::Problem& problem, std::vector<double>& x) const override {
    double rate = 1 / static_cast<double>(problem.rows());
    while (!problem.judge(x).converged && rate > 1e-300) {
      const mest::Evaluation here = problem.evaluate(x, mest::Curvature::none);
      std::vector<double> next = x;
      for (std::size_t j = 0; j < x.size(); ++j) {
        next[j] = std::clamp(x[j] - rate * here.units[j] * here.units[j] * here.gradient[j],
                             problem.lower_bounds()[j], problem.upper_bounds()[j]);
      }
      const mest::Evaluation& there = problem.evaluate(next, problem.judged_curvature());
      double slope = 0;
      for (std::size_t j = 0; j < x.size(); ++j) slope += there.gradient[j] * (next[j] - x[j]);
      const bool downhill =
          slope < 0 && there.objective <= here.objective + here.objective_rounding;
      rate *= downhill ? 1.5 : 0.5;
      if (!downhill) continue;
      x = next;
      if (!problem.report_iteration(x)) return;
    }
  }
};

}  // namespace

MEST_PLUGIN {
  mest::register_loss(TwoPieceT{});
  mest::register_solver(std::make_shared<GradientDescent>());
}
