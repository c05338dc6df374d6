#include <mest/typed_loss.hpp>

#include "framework/expression/syntax.hpp"
#include "framework/fail.hpp"

#include <algorithm>
#include <deque>

namespace mest {
namespace {

constexpr std::size_t most_shapes = 12;

Shape parse_shape(const std::string& text, std::string& name) {
  // The words `in` and `fixed` become operators of the same length, so that columns stay true.
  std::string rewritten = text;
  const std::size_t last = text.find_last_not_of(' ');
  const bool fixed = last != std::string::npos && text.substr(0, last + 1).ends_with(" fixed");
  if (fixed) rewritten.erase(last - 5);
  for (const std::string_view in : {" in ", " in("}) {
    if (const std::size_t at = rewritten.find(in); at != std::string::npos)
      rewritten.replace(at, 3, "~in");
  }
  const Parsed parsed(fmt::format("the shape \"{}\"", text), rewritten, text);
  const Syntax& root = parsed.root();
  constexpr auto expected = "expected NAME=START, NAME=START in (LOW, HIGH), or NAME=VALUE fixed";
  if (!root.is("=", 2) || root.operands[0].kind != Syntax::Kind::name) parsed.fail_at(0, expected);
  name = root.operands[0].text;
  if (name == "u") parsed.fail_at(0, "u is the residual, so a shape needs another name");

  Shape shape{.name = name, .tuning = fixed};
  const Syntax* start = &root.operands[1];
  if (start->is("~", 2)) {
    const Syntax& range = start->operands[1];
    if (range.kind != Syntax::Kind::call || range.operands.size() != 2) {
      parsed.fail_at(range.position, expected);
    }
    shape.above = parsed.to_number(range.operands[0]);
    shape.below = parsed.to_number(range.operands[1]);
    start = &start->operands.front();
  }
  shape.start = parsed.to_number(*start);
  return shape;
}

}  // namespace

Loss typed_loss(const TypedLoss& text) {
  if (text.shapes.size() > most_shapes) {
    fail("the loss has {} shapes, and the limit is {}", text.shapes.size(), most_shapes);
  }
  LossSpec spec;
  spec.name = text.name;
  spec.summary = text.summary.empty() ? text.formula : text.summary;
  spec.traits.robust = text.robust;
  std::deque<std::string> names;
  for (const std::string& shape : text.shapes)
    spec.shapes.push_back(parse_shape(shape, names.emplace_back()));

  const Parsed parsed("the loss", text.formula);
  names.emplace_front("u");
  std::vector<bool> used(names.size());
  spec.rho = parsed.to_expr(parsed.root(), [&](const Syntax& name) -> Expr {
    const auto index = std::ranges::find(names, name.text) - names.begin();
    if (index == std::ssize(names)) {
      if (name.text == "pi") return pi;
      parsed.fail_at(name.position,
                     fmt::format("`{0}` is neither u nor a shape. Declare it as a param: {0}=START",
                                 name.text));
    }
    used[index] = true;
    return input(static_cast<int>(index));
  });
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (!used[j]) fail("the loss \"{}\" does not use `{}`", text.formula, names[j]);
  }
  return with_observed_traits(std::move(spec));
}

}  // namespace mest
