// The one grammar of formulas, transforms and typed losses, with R's precedence.
#pragma once

#include <mest/expr.hpp>
#include <mest/views.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mest {

struct Syntax {
  enum class Kind : std::uint8_t { number, name, text, call, group, operation };

  Kind kind = Kind::number;
  std::string text;  ///< The name, the quoted text, the function or the operator.
  double value = 0;
  std::vector<Syntax> operands = {};
  std::size_t position = 0;

  [[nodiscard]] bool is(std::string_view symbol, std::size_t arity) const {
    return kind == Kind::operation && text == symbol && operands.size() == arity;
  }
};

/// Text with its tree, which can point at a place in it.
class Parsed {
 public:
  /// `role` says what the text is, such as "the formula". Throws InputError.
  /// Errors quote `shown`, if it is given, in place of the text.
  Parsed(std::string role, std::string_view text, std::string_view shown = {});

  [[nodiscard]] const Syntax& root() const { return root_; }
  [[noreturn]] void fail_at(std::size_t position, std::string_view message) const;

  /// The arithmetic that a part of the tree means. `variable` gives the Expr for each name.
  [[nodiscard]] Expr to_expr(const Syntax& syntax,
                             const std::function<Expr(const Syntax&)>& variable) const;
  /// The value of a part that uses no names but `pi` and `inf`.
  [[nodiscard]] double to_number(const Syntax& syntax) const;

 private:
  std::string role_;
  std::string text_;
  Syntax root_;
};

/// Written out as R would, which gives a coefficient its name.
std::string deparse(const Syntax& syntax);

}  // namespace mest
