// Ceres's line-search minimiser, through GradientProblem: a LossFunction would see only the squared
// residual, and could carry neither a skewed loss nor a scale or shapes.
#include "framework/problem/objective.hpp"
#include "solvers/continuation.hpp"
#include "solvers/frugality.hpp"
#include "solvers/local_metric.hpp"
#include "solvers/path.hpp"

#include <ceres/first_order_function.h>
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <ceres/iteration_callback.h>

namespace mest {
namespace {

// The objective around a point, in coordinates v that make the curvature there the identity and the
// gradient a unit vector. Ceres compares costs, which near the optimum would otherwise be rounding.
class Neighbourhood {
 public:
  Neighbourhood(Problem& problem, std::span<const double> centre)
      : problem_(problem),
        centre_(view(centre)),
        at_centre_(problem.evaluate(centre, Curvature::exact)),
        metric_(problem, centre, at_centre_),
        decrement_(metric_.whiten_gradient(view(at_centre_.gradient)).norm()) {}

  [[nodiscard]] const Evaluation& at_centre() const { return at_centre_; }
  [[nodiscard]] double decrement() const { return decrement_; }
  [[nodiscard]] int size() const { return static_cast<int>(metric_.free().size()); }

  [[nodiscard]] std::vector<double> point(const double* v) const {
    const Vector step = metric_.unwhiten_step(decrement_ * Eigen::Map<const Vector>(v, size()));
    return within_bounds(problem_, centre_ + step);
  }

  bool evaluate(const double* v, double* cost, double* gradient) const {
    const std::vector<double> x = point(v);
    const Vector step = view(x) - centre_;
    // One round keeps the scale and the shapes where its coordinates still mean something.
    if (joint_size(problem_, step) > 3) return false;
    const Traits& traits = problem_.loss().traits();
    if (traits.robust && !traits.convex &&
        step.norm() > largest_redescending_step * at_centre_.units[0])
      return false;
    const Evaluation& at = problem_.evaluate(x, Curvature::none);
    Vector slopes = view(at.gradient);
    for (Index j = problem_.coefficients(); j < slopes.size(); ++j) {
      const bool clamped = x[j] == problem_.lower_bounds()[j] || x[j] == problem_.upper_bounds()[j];
      if (clamped && step[j] != 0) slopes[j] = 0;
    }
    slopes = metric_.whiten_gradient(slopes) / decrement_;
    *cost = objective_change(at_centre_, at, step) / square(decrement_);
    if (gradient != nullptr) std::ranges::copy(span_of(slopes), gradient);
    return std::abs(*cost) < 1e50 && slopes.norm() < 1e50;
  }

 private:
  Problem& problem_;
  Vector centre_;
  Evaluation at_centre_;
  LocalMetric metric_;
  double decrement_;
};

class Cost final : public ceres::FirstOrderFunction {
 public:
  explicit Cost(const Neighbourhood& neighbourhood) : neighbourhood_(neighbourhood) {}
  bool Evaluate(const double* v, double* cost, double* gradient) const override {
    return neighbourhood_.evaluate(v, cost, gradient);
  }
  [[nodiscard]] int NumParameters() const override { return neighbourhood_.size(); }

 private:
  const Neighbourhood& neighbourhood_;
};

// Takes each of Ceres's iterations back to x, so that they stand even if a later one fails.
class Follower final : public ceres::IterationCallback {
 public:
  Follower(Problem& problem, const Neighbourhood& neighbourhood, const std::vector<double>& v,
           std::vector<double>& x)
      : problem_(problem), neighbourhood_(neighbourhood), v_(v), x_(x) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& summary) override {
    if (summary.iteration == 0) return ceres::SOLVER_CONTINUE;
    x_ = neighbourhood_.point(v_.data());
    may_go_on_ = problem_.report_iteration(x_);
    return may_go_on_ ? ceres::SOLVER_CONTINUE : ceres::SOLVER_TERMINATE_SUCCESSFULLY;
  }
  [[nodiscard]] bool may_go_on() const { return may_go_on_; }

 private:
  Problem& problem_;
  const Neighbourhood& neighbourhood_;
  const std::vector<double>& v_;
  std::vector<double>& x_;
  bool may_go_on_ = true;
};

bool run_round(Problem& problem, const Neighbourhood& neighbourhood, double goal,
               std::vector<double>& x) {
  std::vector<double> v(neighbourhood.size());
  Follower follower(problem, neighbourhood, v, x);
  ceres::GradientProblemSolver::Options options;
  options.max_num_iterations = 15;
  options.max_num_line_search_step_size_iterations = 60;
  options.min_line_search_step_size = 1e-20;
  // Its polynomial interpolation logs warnings on tiny steps, and aborts on huge costs.
  options.line_search_interpolation_type = ceres::BISECTION;
  options.function_tolerance = 0;
  options.parameter_tolerance = 0;
  options.gradient_tolerance = std::clamp(0.1 * goal / neighbourhood.decrement(), 1e-6, 1e-2) /
                               std::sqrt(neighbourhood.size());
  options.logging_type = ceres::SILENT;
  options.update_state_every_iteration = true;
  options.callbacks.push_back(&follower);
  const ceres::GradientProblem owner(new Cost(neighbourhood));
  ceres::GradientProblemSolver::Summary summary;
  ceres::Solve(options, owner, v.data(), &summary);
  // Ceres skips the callback on the iteration at which it converges.
  if (summary.termination_type == ceres::CONVERGENCE && neighbourhood.point(v.data()) != x) {
    x = neighbourhood.point(v.data());
    return problem.report_iteration(x);
  }
  return follower.may_go_on();
}

bool minimise_in_rounds(Problem& problem, std::vector<double>& x, double rough) {
  for (int idle = 0; idle < 4;) {
    const Neighbourhood around(problem, x);
    const Evaluation& at = around.at_centre();
    if (at.objective == infinity) return false;
    if (has_arrived(problem, x, at, square(around.decrement()), rough)) break;
    if (!(around.decrement() > 0)) break;
    const double goal = (rough > 0 ? rough : problem.tolerance()) * std::sqrt(at.information);
    const std::vector<double> before = x;
    if (!run_round(problem, around, goal, x)) return false;
    if (x == before) break;
    if (around.decrement() < goal) ++idle;
  }
  return true;
}

class Ceres final : public Solver {
 public:
  [[nodiscard]] std::string name() const override { return "ceres"; }
  [[nodiscard]] std::string summary() const override {
    return "Ceres Solver's L-BFGS, restarted in coordinates that suit the curvature";
  }

  void minimise(Problem& problem, std::vector<double>& x) const override {
    follow_smoothing(problem, x,
                     [&](double rough) { return minimise_in_rounds(problem, x, rough); });
  }
};

}  // namespace

std::shared_ptr<const Solver> ceres_solver() { return std::make_shared<Ceres>(); }

}  // namespace mest
