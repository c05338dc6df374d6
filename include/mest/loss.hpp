// A loss is its formula, written once in the signed, standardised residual u:
//
//     struct LogCosh {
//       static constexpr auto name = "log_cosh";
//       static constexpr mest::Traits traits{.convex = true, .symmetric = true, .robust = true};
//       template <class T> T operator()(const T& u) const { return log_sum_exp(u, -u); }
//     };
//     const auto fit = mest::fit(table, "y ~ x", LogCosh{});
//
// Each entry of an optional `shapes` array is one more argument after u. Unless it is `robust`, the
// loss is a noise model: -log f(u) = operator()(u, shapes...) + log_normaliser(shapes...).
#pragma once

#include <mest/expr.hpp>
#include <mest/views.hpp>

#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mest {

/// A parameter of a loss, which lies strictly between `above` and `below`.
struct Shape {
  std::string_view name;
  double start = 0;  ///< Where estimation begins, or a tuning constant's default.
  double above = -std::numeric_limits<double>::infinity();
  double below = std::numeric_limits<double>::infinity();
  bool closed = false;  ///< It may also be fixed at a finite bound.
  bool tuning = false;  ///< It is never estimated. So is every shape of a robust loss.
};

/// What solvers may assume of a loss, for every value of its shapes.
struct Traits {
  bool convex = false;
  bool symmetric = false;
  bool smooth = true;             ///< False if it may have a kink, or nearly one.
  bool quadratic = false;         ///< a u^2 + c
  bool piecewise_linear = false;  ///< Two straight lines that meet at u = 0.
  bool robust = false;            ///< It claims no density, so a robust rule gives its scale.

  bool operator==(const Traits&) const = default;
};

/// A block of rows for a BlockLoss to fill in. Each output is as long as `u`.
struct LossBlock {
  std::span<const double> u;
  std::span<const double> shapes;
  int shape_order = 0;  ///< The order of the derivatives in the shapes that are wanted: 0, 1 or 2.
  double* outputs = nullptr;
  Index stride = 0;

  [[nodiscard]] double* rho() const { return outputs; }
  [[nodiscard]] double* psi() const { return outputs + stride; }              ///< d rho / du
  [[nodiscard]] double* psi_slope() const { return outputs + (2 * stride); }  ///< d psi / du
  /// d rho / d shape j, from order 1.
  [[nodiscard]] double* rho_by(Index j) const { return outputs + ((3 + j) * stride); }
  /// d psi / d shape j, at order 2.
  [[nodiscard]] double* psi_by(Index j) const { return rho_by(std::ssize(shapes) + j); }
  /// d2 rho / d shape j d shape k for k <= j, at order 2.
  [[nodiscard]] double* rho_by(Index j, Index k) const {
    return psi_by(std::ssize(shapes) + (j * (j + 1) / 2) + k);
  }
};

/// For a smooth loss that cannot be traced, such as a table or a call to foreign code.
/// `evaluate` is called from several threads at once.
class BlockLoss {
 public:
  virtual ~BlockLoss() = default;
  virtual void evaluate(const LossBlock& block) const = 0;
};

/// All that defines a loss. Input 0 of the formulas is u (or p), and input 1 + j is shape j.
struct LossSpec {
  std::string name;
  std::string summary;
  Traits traits;
  std::vector<Shape> shapes;
  std::optional<Expr> rho;
  std::shared_ptr<const BlockLoss> block;  ///< In place of `rho`.
  std::optional<Expr> log_normaliser;      ///< By quadrature when absent, like the next two.
  std::optional<Expr> cdf;
  std::optional<Expr> quantile;
};

template <class F>
concept NamedLoss = requires { std::string_view{F::name}; };

namespace detail {

class LossDefinition;

template <class F>
constexpr std::size_t shape_count() {
  if constexpr (requires { F::shapes.size(); }) return F::shapes.size();
  return 0;
}

template <class F, class... Shapes>
void trace(const F& functor, LossSpec& spec, const Shapes&... shapes) {
  constexpr bool traceable = requires {
    { functor(input(0), shapes...) } -> std::convertible_to<Expr>;
  };
  static_assert(traceable,
                "a loss needs `template <class T> T operator()(const T& u, ...) const`, "
                "with one more `const T&` for each entry of its `shapes`");
  if constexpr (traceable) spec.rho = functor(input(0), shapes...);
  if constexpr (requires { functor.log_normaliser(shapes...); }) {
    spec.log_normaliser = Expr(functor.log_normaliser(shapes...));
  }
  if constexpr (requires { functor.cdf(input(0), shapes...); }) {
    spec.cdf = functor.cdf(input(0), shapes...);
  }
  if constexpr (requires { functor.quantile(input(0), shapes...); }) {
    spec.quantile = functor.quantile(input(0), shapes...);
  }
}

template <class F>
LossSpec describe(const F& functor) {
  static_assert(NamedLoss<F>, "a loss needs `static constexpr auto name = \"...\";`");
  LossSpec spec;
  if constexpr (NamedLoss<F>) spec.name = F::name;
  if constexpr (requires { F::summary; }) spec.summary = F::summary;
  if constexpr (requires { F::traits; }) spec.traits = F::traits;
  if constexpr (shape_count<F>() > 0) spec.shapes.assign(F::shapes.begin(), F::shapes.end());
  if constexpr (std::derived_from<F, BlockLoss>) {
    spec.block = std::make_shared<F>(functor);
  } else {
    [&]<std::size_t... j>(std::index_sequence<j...>) {
      trace(functor, spec, input(1 + static_cast<int>(j))...);
    }(std::make_index_sequence<shape_count<F>()>{});
  }
  return spec;
}

}  // namespace detail

/// A loss with some of its shapes fixed. It is cheap to copy and safe to share between threads.
/// Any functor converts to it: `Loss(Quantile{}).with("tau", 0.9)`. See also find_loss().
class Loss {
 public:
  explicit Loss(LossSpec spec);
  template <class F>
    requires(std::is_class_v<F> && !std::same_as<F, LossSpec> &&
             !std::convertible_to<F, std::string_view>)
  Loss(const F& functor) : Loss(detail::describe(functor)) {}

  /// The same loss with one more shape fixed. Throws InputError if it is unknown or out of range.
  [[nodiscard]] Loss with(std::string_view shape, double value) const;

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& summary() const;
  /// The name with the shapes that were fixed, as find_loss() reads it: "huber(k=2)".
  [[nodiscard]] std::string label() const;
  [[nodiscard]] const Traits& traits() const;
  [[nodiscard]] std::span<const Shape> shapes() const;
  /// The value of each shape where it is fixed, and its start where it is not.
  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] bool is_fixed(std::size_t shape) const { return fixed_[shape]; }
  [[nodiscard]] bool is_estimated(std::size_t shape) const;

  /// The formula and its first two derivatives in u, at values().
  [[nodiscard]] double rho(double u) const;
  [[nodiscard]] double psi(double u) const;
  [[nodiscard]] double psi_slope(double u) const;

  [[nodiscard]] const detail::LossDefinition& definition() const { return *definition_; }

 private:
  std::shared_ptr<const detail::LossDefinition> definition_;
  std::vector<double> values_;
  std::vector<bool> fixed_;
};

/// The loss with the traits that it is seen to have, in place of those in the spec but `robust`.
Loss with_observed_traits(LossSpec spec);

}  // namespace mest
