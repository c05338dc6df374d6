// Each iteration reweights the rows by psi(u) / u and solves weighted least squares. That alone
// creeps near a kink, so the step is corrected by the last few steps, and its length is searched.
#include "solvers/continuation.hpp"
#include "solvers/descent.hpp"

namespace mest {
namespace {

class Irls final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "irls"; }
  [[nodiscard]] std::string summary() const override {
    return "iteratively reweighted least squares, with weights psi(u) / u";
  }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    follow_smoothing(problem, x,
                     [&](double rough) { return descend(problem, x, Metric::reweighted, rough); });
  }
};

}  // namespace

std::shared_ptr<const Solver> irls_solver() { return std::make_shared<Irls>(); }

}  // namespace mest
