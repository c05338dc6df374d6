// A formula as R understands it: variables, and terms that are products of them.
#pragma once

#include <mest/expr.hpp>
#include <mest/options.hpp>
#include <mest/table.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mest {

inline constexpr Index most_coefficients = 10'000;
inline constexpr Index most_parameters = 100;

/// A column of the table or a transform of some, such as x, log(x) or factor(g).
struct Variable {
  struct Input {
    std::string column;
    /// If given, the input is 1 where the cell is this text, and 0 elsewhere.
    std::optional<std::string> equals = {};

    bool operator==(const Input&) const = default;
  };
  enum class Kind : std::uint8_t { number, text, factor, logical };

  std::string name;
  std::vector<Input> inputs;
  std::optional<Expr> transform = {};
  Kind kind = Kind::number;
  /// Of any kind but a number, once the rows in use are known. The first is the baseline.
  std::vector<std::string> levels = {};
  std::optional<std::string> baseline = {};  ///< If the formula chooses it.

  [[nodiscard]] bool has_levels() const { return kind != Kind::number; }
};

struct TermPart {
  std::size_t variable;
  /// False leaves out the baseline, which an earlier term stands for.
  bool every_level = false;
};
using Term = std::vector<TermPart>;

struct Formula {
  std::optional<Variable> response;
  std::vector<Variable> variables;
  std::vector<Term> terms;
  std::vector<Variable> offsets;
  bool intercept = true;
  /// Of a nonlinear formula. Its inputs are the terms, one for each variable, then the parameters.
  std::optional<Expr> curve;

  [[nodiscard]] bool has_factors() const;
  /// Of the columns of the design, less the intercept. Throws InputError past the limit.
  [[nodiscard]] std::vector<std::string> column_names() const;
};

/// "y ~ TERMS". The table gives `.` its meaning, and says which columns are text.
Formula parse_formula(std::string_view text, const Table& table);
/// "y ~ ARITHMETIC", in the columns and these parameters.
Formula parse_curve_formula(std::string_view text, const Table& table,
                            std::span<const Parameter> parameters);
/// "~ TERMS", where `.` is every column that the response does not use.
Formula parse_scale_formula(std::string_view text, const Table& table, const Variable& response);

}  // namespace mest
