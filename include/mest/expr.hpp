// The number type on which a loss is traced. Arithmetic on an Expr records a graph, which the
// framework differentiates once and evaluates on blocks of rows with SIMD.
//
// Call the functions unqualified (`log1p(u * u)`, not `std::log1p`), and write a branch as
// `ifelse(condition, a, b)`. A comparison is an Expr that is 1 or 0.
#pragma once

#include <memory>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>

namespace mest {

using std::numbers::pi;

class Expr {
 public:
  struct Node;

  Expr(double constant = 0);
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  [[nodiscard]] const Node& node() const { return *node_; }

  template <bool can_branch = false>
  explicit operator bool() const {
    static_assert(can_branch,
                  "a traced loss cannot use `if` or `?:` on its arguments: "
                  "write ifelse(condition, a, b)");
    return false;
  }

 private:
  std::shared_ptr<const Node> node_;
};

/// The Expr that stands for input `index` of a formula.
Expr input(int index);

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
inline Expr& operator+=(Expr& a, const Expr& b) { return a = a + b; }
inline Expr& operator-=(Expr& a, const Expr& b) { return a = a - b; }
inline Expr& operator*=(Expr& a, const Expr& b) { return a = a * b; }
inline Expr& operator/=(Expr& a, const Expr& b) { return a = a / b; }

Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
inline Expr operator>(const Expr& a, const Expr& b) { return b < a; }
inline Expr operator>=(const Expr& a, const Expr& b) { return b <= a; }
inline Expr operator!=(const Expr& a, const Expr& b) { return 1.0 - (a == b); }

/// The branch that is not taken may be infinite or NaN without harm.
Expr ifelse(const Expr& condition, const Expr& then, const Expr& otherwise);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);

Expr abs(const Expr& a);
Expr sqrt(const Expr& a);
Expr pow(const Expr& base, const Expr& exponent);
Expr exp(const Expr& a);
Expr expm1(const Expr& a);
Expr log(const Expr& a);
Expr log1p(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr tan(const Expr& a);
Expr atan(const Expr& a);
Expr sinh(const Expr& a);
Expr cosh(const Expr& a);
Expr tanh(const Expr& a);
Expr erf(const Expr& a);
Expr erfc(const Expr& a);
Expr lgamma(const Expr& a);
/// The log of the standard normal CDF, accurate far into both tails.
Expr log_pnorm(const Expr& a);
/// log(exp(a) + exp(b)) without overflow: the way to write a mixture.
Expr log_sum_exp(const Expr& a, const Expr& b);

/// An operator or a function of typed expressions by its name, such as "+" or "log1p", for tracing
/// from another language. Throws InputError if there is none with this many arguments.
Expr call(std::string_view name, std::span<const Expr> arguments);

}  // namespace mest
