
namespace mest {
namespace {

class ClosedForm final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "closed-form"; }
  [[nodiscard]] std::string summary() const override {
    return "the normal equations, in extended precision where they are ill conditioned";
  }

  [[nodiscard]] std::optional<std::string> refusal(const Structure& structure) const override {
    if (!structure.traits.quadratic) return "whose loss is not quadratic";
    if (structure.joint) return "since the scale or a shape moves with the coefficients";
    if (structure.nonlinear) return "since the model is nonlinear";
    return std::nullopt;
  }
  [[nodiscard]] int bid(const Problem& /*problem*/) const override { return 30; }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    x.assign(problem.least_squares().begin(), problem.least_squares().end());
    // Where the noise is tiny beside the response, the residuals know more than the Gram matrix.
    constexpr int most_refinements = 3;
    for (int i = 0; problem.report_iteration(x) && i < most_refinements; ++i) {
      if (problem.judge(x).converged) return;
      const Evaluation& at = problem.evaluate(x, Curvature::pooled);
      for (std::size_t j = 0; j < x.size(); ++j) x[j] -= at.gradient[j] / at.hessian[0];
    }
  }
};

}  // namespace

std::shared_ptr<const Solver> closed_form_solver() { return std::make_shared<ClosedForm>(); }

}  // namespace mest
