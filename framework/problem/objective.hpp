// The one problem that every fit solves:
//
//     minimise  sum_i  rho(r_i / sigma_i; shapes) + log sigma_i + log_normaliser(shapes)
//
// where r_i is the model's residual. A robust loss keeps the first term alone.
#pragma once

#include <mest/options.hpp>
#include <mest/solver.hpp>

#include "framework/loss/normaliser.hpp"
#include "framework/loss/shape_scale.hpp"
#include "framework/problem/derivatives.hpp"

#include <memory>

namespace mest {

struct Statement {
  const Model* model = nullptr;
  const Loss* loss = nullptr;
  /// Whether the log scale is among the parameters; if not, set_scale() gives it.
  bool joint_scale = false;
  const Model* scale_model = nullptr;
  std::span<const double> least_squares = {};
  double unit = 1;               ///< The model's unit of response, in the user's units.
  double sum_of_log_scales = 0;  ///< Of the row multipliers, for the likelihood.
  /// The fit's own loss, where minimising `loss` is only a stage on the way.
  const Loss* final_loss = nullptr;
  Caps caps = Caps::near;
};

/// The Hessian among the parameters that may move, with the least ridge.
struct FreeHessian {
  std::vector<Index> free;
  std::optional<Cholesky> factor;  ///< None, if it is not positive definite.
};

class Objective final : public Problem {
 public:
  Objective(const Statement& statement, const Options& options);

  [[nodiscard]] Index rows() const override { return model().rows(); }
  [[nodiscard]] Index size() const override { return layout_.size(); }
  [[nodiscard]] Index coefficients() const override { return layout_.coefficients; }
  [[nodiscard]] Structure structure() const override {
    return {loss().traits(), size() > coefficients(), model().second_derivatives() > 0};
  }
  [[nodiscard]] const Loss& loss() const override { return *statement_.loss; }
  [[nodiscard]] std::span<const double> lower_bounds() const override { return lower_; }
  [[nodiscard]] std::span<const double> upper_bounds() const override { return upper_; }
  const Evaluation& evaluate(std::span<const double> x, Curvature curvature) override;
  [[nodiscard]] double residual_quantile(double share) const override;
  void set_smoothing(double width) override { smoothing_ = width; }
  [[nodiscard]] double first_smoothing() const override { return first_smoothing_; }
  [[nodiscard]] double finest_smoothing() const override;
  Verdict judge(std::span<const double> x) override;
  [[nodiscard]] double tolerance() const override { return tolerance_; }
  [[nodiscard]] Curvature judged_curvature() const override;
  bool report_iteration(std::span<const double> x) override;
  [[nodiscard]] std::span<const double> least_squares() const override {
    return statement_.least_squares;
  }
  BandStep solve_band(std::span<const double> x, Index band_rows) override;

  [[nodiscard]] const Statement& statement() const { return statement_; }
  [[nodiscard]] const Model& model() const { return *statement_.model; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] bool is_linear_programme() const;
  [[nodiscard]] bool is_at_bound(std::span<const double> x, Index parameter) const {
    return x[parameter] <= lower_[parameter] || x[parameter] >= upper_[parameter];
  }
  [[nodiscard]] bool is_pinned(Index parameter) const {
    return lower_[parameter] == upper_[parameter];
  }

  void set_scale(double scale) { scale_ = scale; }
  void set_tolerance(double tolerance) { tolerance_ = tolerance; }
  void set_first_smoothing(double width) { first_smoothing_ = width; }
  /// Adds the quadratic that makes this objective agree at x with one of more rows. Unless
  /// that has the exact curvature, the quadratic keeps the Hessian that it had.
  void stand_for(const Evaluation& whole, std::span<const double> x);
  /// Holds a parameter at a value, or frees it again.
  void pin(Index parameter, double value);
  void release(Index parameter);
  /// Moves a shape's caps far out. False if it has none to move.
  bool lift_caps(Index parameter);
  /// Gives a solver its full budget of iterations, and stops it if the scale falls below this or if
  /// it reaches a point that is `futile`.
  void begin_attempt(double least_scale, std::function<bool(std::span<const double>)> futile = {});
  [[nodiscard]] bool was_futile() const { return was_futile_; }
  void forget_futility() {
    futile_ = nullptr;
    was_futile_ = false;
  }

  /// The scale at x; with a scale model, the geometric mean of the rows' scales.
  [[nodiscard]] double scale(std::span<const double> x) const;
  /// With a scale model, each row's scale; otherwise the one scale.
  [[nodiscard]] Vector row_scales(std::span<const double> x) const;
  /// The values of all of the loss's shapes at x.
  [[nodiscard]] std::vector<double> shapes(std::span<const double> x) const;
  /// The parameters for these coefficients, one scale for every row, and the loss's own shapes.
  [[nodiscard]] std::vector<double> parameters(const Vector& coefficients, double scale) const;
  [[nodiscard]] Point point(std::span<const double> x, int shape_order) const;
  /// From the unwhitened columns and the shapes themselves to x, as a matrix on the right.
  [[nodiscard]] Matrix chain(std::span<const double> x) const;

  /// Makes a pass whatever the last one was, and shows it each block.
  const Evaluation& evaluate(std::span<const double> x, Curvature curvature,
                             const BlockVisitor& visit);
  /// The objective itself, for which a last pass with a slight enough smoothing will do.
  double value(std::span<const double> x);
  /// What judge() sees of a problem that is no linear programme.
  const Evaluation& evaluate_as_judged(std::span<const double> x);
  /// Of the last pass.
  const FreeHessian& free_hessian();
  [[nodiscard]] const Moments& moments() const { return last_.moments; }
  [[nodiscard]] std::span<const double> residuals() const;
  /// All of the objective but the sum of rho, at this scale and the last pass's shapes.
  [[nodiscard]] double constant_term(double scale) const;
  [[nodiscard]] std::shared_ptr<const double[]> share_residuals() const { return residuals_; }

  /// Takes over the counts of work, and the caps, from another statement of the same fit.
  void inherit(const Objective& earlier);
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] int iterations() const { return iterations_; }
  [[nodiscard]] int passes() const { return passes_; }
  [[nodiscard]] bool out_of_iterations() const;

 private:
  struct Where {
    std::vector<double> x;
    double scale = 0;
    double smoothing = 0;
  };

  struct Quadratic {
    Vector centre;
    Vector gradient;
    Matrix hessian;
  };

  [[nodiscard]] bool is_here(const Where& where, std::span<const double> x) const;
  [[nodiscard]] bool is_smoothed_here(std::span<const double> x, double bias) const;
  [[nodiscard]] std::span<const double> head(std::span<const double> x) const {
    return x.first(coefficients());
  }
  [[nodiscard]] double final_objective(std::span<const double> x, double scale) const;
  [[nodiscard]] kernels::Precision precision_for(Curvature curvature) const;
  Derivatives sum_at(const Point& at, Curvature& curvature, const BlockVisitor& visit);
  void add_normaliser(Matrix& border) const;
  void set_derivatives(std::span<const double> x, Derivatives sums);
  void add_other_rows(std::span<const double> x);
  void set_resolution(std::span<const double> x, double constant);

  Statement statement_;
  const Options& options_;
  Layout layout_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  double scale_ = 1;
  double smoothing_ = 0;
  double first_smoothing_ = 0.25;
  double tolerance_;
  bool floats_overflow_ = false;
  std::optional<Quadratic> other_rows_;

  struct {
    Where where;
    Evaluation evaluation;
    Moments moments;
    double rounding = 0;  // Of u.
    std::vector<double> shapes;
    std::optional<LogNormaliser> normaliser;
    std::optional<FreeHessian> factorised;
  } last_;
  std::shared_ptr<double[]> residuals_;
  std::vector<double> forecasts_;
  struct {
    Where where;
    double gap = infinity;
    double allowance = 0;
    double rounding = 0;
  } certificate_;
  // The lowest point that passed the test, to which a search returns after trying other starts.
  struct {
    Where where;
    double objective = infinity;
    std::vector<double> hessian;
  } lowest_;

  int iterations_ = 0;
  int attempt_began_ = 0;
  double least_scale_ = 0;
  std::function<bool(std::span<const double>)> futile_;
  bool was_futile_ = false;
  int passes_ = 0;
};

inline Eigen::Map<const Matrix> hessian_of(const Evaluation& at) {
  return {at.hessian.data(), std::ssize(at.gradient), std::ssize(at.gradient)};
}

/// Whether a few rows on a kink have most of the curvature. If not, it is too slight to hinder a
/// descent.
inline bool feels_kink(const Evaluation& at) { return !(at.unevenness < 0.7) && !at.kink_has_gone; }

/// The objective at `to` less that at `from`. Near the optimum, or beside a huge outlier, the
/// difference is lost in rounding; then the gradients give it, by the trapezoid rule.
double objective_change(const Evaluation& from, const Evaluation& to, const Vector& step);

std::vector<double> within_bounds(const Problem& problem, const Vector& x);

/// The parameters that may move: not pinned, nor at a bound with the gradient pressing on it.
std::vector<Index> free_parameters(const Problem& problem, std::span<const double> x,
                                   const Evaluation& evaluation);

/// A parameter's own curvature, plus `ridge` times one that is natural for it.
double ridged_diagonal(const Problem& problem, const Evaluation& evaluation, Index j, double ridge);
/// The Hessian among the free parameters, with that diagonal.
Matrix ridged_hessian(const Problem& problem, const Evaluation& evaluation,
                      std::span<const Index> free, double ridge);

/// The ridge that the test of convergence uses: enough for flat directions and no more.
inline constexpr double least_ridge = 1e-12;

}  // namespace mest
