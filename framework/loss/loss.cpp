#include <mest/loss.hpp>

#include "framework/expression/graph.hpp"
#include "framework/fail.hpp"
#include "framework/loss/bound_loss.hpp"
#include "framework/loss/definition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

namespace mest {
namespace {

using detail::LossDefinition;

void check_range(const Shape& shape, double value, std::string_view advice) {
  const bool on_bound = value == shape.above || value == shape.below;
  if (value > shape.above && value < shape.below) return;
  if (on_bound && shape.closed && std::isfinite(value)) return;
  std::vector<std::string> limits;
  if (std::isfinite(shape.above)) {
    limits.push_back(fmt::format("{} {}", shape.closed ? "at least" : "above", shape.above));
  }
  if (std::isfinite(shape.below)) {
    limits.push_back(fmt::format("{} {}", shape.closed ? "at most" : "below", shape.below));
  }
  if (!std::isfinite(value)) limits.emplace_back("finite");
  fail("{} is {} but must be {}.{}", shape.name, value, fmt::join(limits, " and "), advice);
}

void check(const LossSpec& spec) {
  if (spec.rho.has_value() == (spec.block != nullptr)) {
    fail("the loss `{}` needs either a formula or a BlockLoss", spec.name);
  }
  if (spec.block && !spec.traits.smooth) {
    fail("the loss `{}` is a BlockLoss, which must be smooth: trace a loss with a kink", spec.name);
  }
  for (const Shape& shape : spec.shapes) {
    check_range(shape, shape.start, " That is its start.");
    if (std::ranges::count(spec.shapes, shape.name, &Shape::name) > 1) {
      fail("the loss `{}` has two shapes named `{}`", spec.name, shape.name);
    }
  }
}

bool same(const std::optional<Expr>& a, const std::optional<Expr>& b) {
  return a && b ? a->node().hash == b->node().hash : a.has_value() == b.has_value();
}

bool same_shape(const Shape& a, const Shape& b) {
  return std::tie(a.name, a.start, a.above, a.below, a.closed, a.tuning) ==
         std::tie(b.name, b.start, b.above, b.below, b.closed, b.tuning);
}

bool same(const LossSpec& a, const LossSpec& b) {
  return same(a.rho, b.rho) && same(a.log_normaliser, b.log_normaliser) && same(a.cdf, b.cdf) &&
         same(a.quantile, b.quantile) && a.name == b.name && a.summary == b.summary &&
         a.traits == b.traits && std::ranges::equal(a.shapes, b.shapes, same_shape);
}

// A functor is traced at each fit, since it may hold state. Compiling costs more than a small fit,
// so a formula that was seen lately keeps its programs.
std::shared_ptr<const LossDefinition> define(LossSpec spec) {
  constexpr std::size_t remembered = 16;
  thread_local std::deque<std::shared_ptr<const LossDefinition>> recent;
  for (const auto& definition : recent) {
    if (same(definition->spec(), spec)) return definition;
  }
  check(spec);
  auto definition = std::make_shared<const LossDefinition>(std::move(spec));
  if (definition->spec().rho) recent.push_front(definition);
  if (recent.size() > remembered) recent.pop_back();
  return definition;
}

}  // namespace

Loss::Loss(LossSpec spec) : definition_(define(std::move(spec))), fixed_(shapes().size()) {
  for (const Shape& shape : shapes()) values_.push_back(shape.start);
}

Loss Loss::with(std::string_view shape, double value) const {
  const auto found = std::ranges::find(shapes(), shape, &Shape::name);
  if (found == shapes().end()) {
    std::vector<std::string_view> names;
    for (const Shape& known : shapes()) names.push_back(known.name);
    if (names.empty()) fail("{} has no `{}`, nor any other shape", name(), shape);
    fail("{} has no `{}`. It takes {}.", name(), shape, fmt::join(names, ", "));
  }
  const auto index = static_cast<std::size_t>(found - shapes().begin());
  check_range(*found, value,
              is_estimated(index) ? fmt::format(" Leave {} out to have it estimated.", shape) : "");
  Loss fixed = *this;
  fixed.values_[index] = value;
  fixed.fixed_[index] = true;
  return fixed;
}

const std::string& Loss::name() const { return definition_->spec().name; }
const std::string& Loss::summary() const { return definition_->spec().summary; }
const Traits& Loss::traits() const { return definition_->spec().traits; }
std::span<const Shape> Loss::shapes() const { return definition_->spec().shapes; }

std::string Loss::label() const {
  std::vector<std::string> given;
  for (std::size_t j = 0; j < values_.size(); ++j) {
    if (fixed_[j]) given.push_back(fmt::format("{}={}", shapes()[j].name, values_[j]));
  }
  return given.empty() ? name() : fmt::format("{}({})", name(), fmt::join(given, ", "));
}

bool Loss::is_estimated(std::size_t shape) const {
  return !fixed_[shape] && !shapes()[shape].tuning && !traits().robust;
}

double Loss::rho(double u) const { return BoundLoss(*this, values_).at(u).rho; }
double Loss::psi(double u) const { return BoundLoss(*this, values_).at(u).psi; }
double Loss::psi_slope(double u) const { return BoundLoss(*this, values_).at(u).psi_slope; }

}  // namespace mest
