#include "framework/expression/syntax.hpp"

#include "framework/fail.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace mest {
namespace {

using Kind = Syntax::Kind;

// The tree is walked recursively, so its depth is bounded.
constexpr int most_nesting = 100;
constexpr int most_operators = 2500;
constexpr std::size_t most_characters = 100'000;

struct Operator {
  std::string_view symbol;
  int precedence;
};

constexpr int comparison_precedence = 5;
constexpr int unary_precedence = 9;
constexpr int power_precedence = 10;
// A longer symbol stands before its own prefix.
constexpr std::array<Operator, 17> operators{{{"<=", 5},
                                              {">=", 5},
                                              {"==", 5},
                                              {"!=", 5},
                                              {"**", power_precedence},
                                              {"=", 1},
                                              {"~", 2},
                                              {"|", 3},
                                              {"&", 4},
                                              {"<", 5},
                                              {">", 5},
                                              {"+", 6},
                                              {"-", 6},
                                              {"*", 7},
                                              {"/", 7},
                                              {":", 8},
                                              {"^", power_precedence}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
  const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  return letter || is_digit(c) || c == '_' || c == '.' || static_cast<unsigned char>(c) >= 0x80;
}

bool starts_number(std::string_view text) {
  return !text.empty() &&
         (is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1])));
}

class Parser {
 public:
  Parser(const Parsed& owner, std::string_view text) : owner_(owner), text_(text) {}

  Syntax whole() {
    Syntax tree = expression(0, 0);
    if (rest().empty()) return tree;
    const bool spaced = is_name_part(rest().front());
    owner_.fail_at(at_,
                   fmt::format("expected an operator or the end here{}",
                               spaced ? ". A name with a space in it goes in `backticks`" : ""));
  }

 private:
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }

  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  Syntax expression(int least_precedence, int depth) {
    if (depth > most_nesting) {
      owner_.fail_at(at_, fmt::format("this is nested more than {} deep", most_nesting));
    }
    Syntax left = operand(depth);
    for (int last_precedence = 0;;) {
      if (rest().starts_with('%')) {
        owner_.fail_at(at_, R"(there are no % operators. For %in%, write g == "a" | g == "b")");
      }
      const auto* found = std::ranges::find_if(
          operators, [&](const Operator& known) { return rest().starts_with(known.symbol); });
      if (found == operators.end() || found->precedence < least_precedence) return left;
      if (++operator_count_ > most_operators) {
        owner_.fail_at(at_, fmt::format("there are more than {} operators", most_operators));
      }
      if (std::exchange(last_precedence, found->precedence) == comparison_precedence &&
          last_precedence == comparison_precedence) {
        owner_.fail_at(at_, "comparisons do not chain. Join them with &, as in a < x & x < b");
      }
      const bool power = found->precedence == power_precedence;
      Syntax joined{.kind = Kind::operation,
                    .text = power ? "^" : std::string(found->symbol),
                    .position = at_};
      at_ += found->symbol.size();
      joined.operands.push_back(std::move(left));
      joined.operands.push_back(expression(found->precedence + (power ? 0 : 1), depth + 1));
      left = std::move(joined);
    }
  }

  Syntax operand(int depth) {
    const std::string_view ahead = rest();
    Syntax node{.kind = Kind::operation, .text = std::string(ahead.substr(0, 1)), .position = at_};
    if (take("-") || take("+")) {
      node.operands.push_back(expression(unary_precedence, depth + 1));
    } else if (take("!")) {
      node.operands.push_back(expression(comparison_precedence, depth + 1));
    } else if (take("~")) {
      node.operands.push_back(expression(3, depth + 1));
    } else if (take("(")) {
      node.kind = Kind::group;
      node.operands.push_back(expression(0, depth + 1));
      if (!take(")")) owner_.fail_at(at_, "expected `)`");
    } else if (node.text == "\"" || node.text == "'") {
      node.kind = Kind::text;
      node.text = enclosed("quote");
    } else if (starts_number(ahead)) {
      node.kind = Kind::number;
      at_ += fast_float::from_chars(ahead.data(), ahead.data() + ahead.size(), node.value).ptr -
             ahead.data();
    } else {
      node.kind = Kind::name;
      node.text = name();
      if (take("(")) arguments(node, depth);
    }
    return node;
  }

  // What stands between the character here and its twin.
  std::string enclosed(std::string_view mark) {
    const std::size_t first = at_;
    at_ = text_.find(text_[first], first + 1);
    if (at_ == std::string_view::npos)
      owner_.fail_at(first, fmt::format("this {} is never closed", mark));
    return std::string(text_.substr(first + 1, at_++ - first - 1));
  }

  std::string name() {
    if (rest().starts_with('`')) return enclosed("backtick");
    const std::size_t first = at_;
    while (at_ < text_.size() && is_name_part(text_[at_])) ++at_;
    if (at_ == first) owner_.fail_at(at_, "expected a name, a number or `(`");
    return std::string(text_.substr(first, at_ - first));
  }

  void arguments(Syntax& call, int depth) {
    call.kind = Kind::call;
    if (take(")")) return;
    call.operands.push_back(expression(0, depth + 1));
    while (take(",")) call.operands.push_back(expression(0, depth + 1));
    if (!take(")")) owner_.fail_at(at_, "expected `,` or `)`");
  }

  const Parsed& owner_;
  std::string_view text_;
  std::size_t at_ = 0;
  int operator_count_ = 0;
};

// R takes the shorter of the fixed and the scientific form.
std::string deparse_number(double value) {
  std::string general = fmt::format("{:.15g}", value);
  for (int digits = 0; digits < 15; ++digits) {
    std::string scientific = fmt::format("{:.{}e}", value, digits);
    if (scientific.size() >= general.size()) break;
    double back = 0;
    fast_float::from_chars(scientific.data(), scientific.data() + scientific.size(), back);
    if (back == value) return scientific;
  }
  return general;
}

}  // namespace

Parsed::Parsed(std::string role, std::string_view text, std::string_view shown)
    : role_(std::move(role)), text_(shown.empty() ? text : shown) {
  if (text.size() > most_characters)
    fail("{} has {} characters, and the limit is {}", role_, text.size(), most_characters);
  root_ = Parser(*this, text).whole();
}

void Parsed::fail_at(std::size_t position, std::string_view message) const {
  constexpr std::size_t context = 60;
  const auto continues = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; };
  const auto characters = [&](std::size_t from) {
    const std::string_view part = std::string_view(text_).substr(from, position - from);
    return part.size() - std::ranges::count_if(part, continues);
  };
  std::size_t first = position - std::min(position, context);
  while (first > 0 && continues(text_[first])) --first;
  std::size_t last = std::min(text_.size(), position + context);
  while (last < text_.size() && continues(text_[last])) ++last;
  std::string shown = text_.substr(first, last - first);
  std::ranges::replace_if(shown, [](char c) { return c == '\n' || c == '\t' || c == '\r'; }, ' ');
  fail("{}, column {}: {}\n  {}\n  {}^", role_, characters(0) + 1, message, shown,
       std::string(characters(first), ' '));
}

std::string deparse(const Syntax& syntax) {
  std::vector<std::string> parts;
  parts.reserve(syntax.operands.size());
  for (const Syntax& operand : syntax.operands) parts.push_back(deparse(operand));
  const std::string& text = syntax.text;
  switch (syntax.kind) {
    case Kind::number: return deparse_number(syntax.value);
    case Kind::name: {
      const bool plain = std::ranges::all_of(text, is_name_part) && !starts_number(text) &&
                         !text.empty() && text[0] != '_';
      return plain ? text : fmt::format("`{}`", text);
    }
    case Kind::text: return fmt::format("\"{}\"", text);
    case Kind::call: return fmt::format("{}({})", text, fmt::join(parts, ", "));
    case Kind::group: return fmt::format("({})", parts[0]);
    case Kind::operation: break;
  }
  if (parts.size() == 1) return text + parts[0];
  const bool tight = text == "^" || text == "/" || text == ":";
  return fmt::format("{0}{1}{2}{1}{3}", parts[0], tight ? "" : " ", text, parts[1]);
}

}  // namespace mest
