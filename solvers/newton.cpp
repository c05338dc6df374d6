#include "solvers/continuation.hpp"
#include "solvers/descent.hpp"

namespace mest {
namespace {

class Newton final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "newton"; }
  [[nodiscard]] std::string summary() const override {
    return "Newton steps with a line search, reusing a Hessian while it works";
  }
  [[nodiscard]] int bid(const Problem& /*problem*/) const override { return 10; }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    follow_smoothing(problem, x,
                     [&](double rough) { return descend(problem, x, Metric::hessian, rough); });
  }
};

}  // namespace

std::shared_ptr<const Solver> newton_solver() { return std::make_shared<Newton>(); }

}  // namespace mest
