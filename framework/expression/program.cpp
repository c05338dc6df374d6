#include "framework/expression/program.hpp"

#include "framework/expression/graph.hpp"
#include "framework/kernels/block.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace mest {

using kernels::Instruction;
using kernels::Operand;
using kernels::Space;

Program::Program(std::span<const Expr> outputs, int varying)
    : varying_(varying), outputs_(std::ssize(outputs)) {
  std::unordered_map<std::uint64_t, Operand> homes;
  for (Index j = 0; j < outputs_; ++j) {
    homes.try_emplace(outputs[j].node().hash, Operand{Space::output, j});
  }
  // Operands that an operation lacks point at this.
  shared_.push_back({Op::constant, 0, {}});
  for (const Expr& expr : in_evaluation_order(outputs)) {
    const Expr::Node& node = expr.node();
    std::array<Operand, most_operands> operands{};
    std::ranges::transform(node.operands, operands.begin(),
                           [&](const Expr& operand) { return homes.at(operand.node().hash); });
    if (node.op == Op::input && node.value < varying) {
      homes[node.hash] = {Space::input, static_cast<Index>(node.value)};
    } else if (std::ranges::all_of(operands, [](Operand a) { return a.space == Space::shared; })) {
      homes[node.hash] = {Space::shared, std::ssize(shared_)};
      shared_.push_back(
          {node.op, node.value, {operands[0].index, operands[1].index, operands[2].index}});
    } else {
      const Operand temporary{Space::temporary, std::ssize(instructions_)};
      instructions_.push_back(
          {node.op, homes.try_emplace(node.hash, temporary).first->second, operands});
    }
  }
  for (Index j = 0; j < outputs_; ++j) {
    const Operand home = homes.at(outputs[j].node().hash);
    if (home.space != Space::output || home.index != j) {
      instructions_.push_back({Op::copy, {Space::output, j}, {home}});
    }
  }
  assign_temporaries();
  for (const Instruction& step : instructions_) {
    cost_ += step.op < Op::power || step.op == Op::products ? 1 : (step.op < Op::erf ? 8 : 30);
  }
}

// Reuses a temporary once nothing needs it, so that a block's working set stays in the L1 cache.
void Program::assign_temporaries() {
  std::vector<std::size_t> last_use(instructions_.size());
  for (std::size_t i = 0; i < instructions_.size(); ++i) {
    for (const Operand operand : instructions_[i].operands) {
      if (operand.space == Space::temporary) last_use[operand.index] = i;
    }
  }
  std::vector<Index> spare;
  for (std::size_t i = 0; i < instructions_.size(); ++i) {
    for (Operand& operand : instructions_[i].operands) {
      if (operand.space != Space::temporary) continue;
      const bool is_last = last_use[operand.index] == i;
      operand.index = instructions_[operand.index].result.index;
      if (is_last && !std::ranges::contains(spare, operand.index)) spare.push_back(operand.index);
    }
    if (instructions_[i].result.space != Space::temporary) continue;
    if (spare.empty()) spare.push_back(temporaries_++);
    instructions_[i].result.index = spare.back();
    spare.pop_back();
  }
}

std::vector<double> Program::bind(std::span<const double> parameters) const {
  // Normalisers cancel badly at extreme shapes, and this runs once a pass: it can afford the bits.
  const auto is_moderate = [](double value) {
    return value == 0 || (std::abs(value) > 1.0 / 16 && std::abs(value) < 16);
  };
  if (std::ranges::all_of(parameters, is_moderate)) return bind_in<double>(parameters);
  return {std::from_range, bind_in<long double>(parameters) | std::views::transform([](auto value) {
                             return static_cast<double>(value);
                           })};
}

template <class Real>
std::vector<Real> Program::bind_in(std::span<const double> parameters) const {
  std::vector<Real> values(shared_.size());
  for (std::size_t i = 0; i < shared_.size(); ++i) {
    const auto& [op, value, operands] = shared_[i];
    if (op == Op::constant) {
      values[i] = value;
    } else if (op == Op::input) {
      values[i] = parameters[static_cast<std::size_t>(value) - varying_];
    } else {
      values[i] = apply(op, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
  }
  return values;
}

void Program::run(std::span<const double> bound, const double* inputs, double* outputs, Index count,
                  kernels::Maths maths) const {
  const Block temporaries(temporaries_);
  kernels::active().run(instructions_, {bound.data(), inputs, temporaries[0], outputs},
                        kernels::padded(count), maths);
}

std::vector<double> Program::at(std::span<const double> row,
                                std::span<const double> parameters) const {
  const Block block(varying_ + outputs_);
  for (Index j = 0; j < varying_; ++j) std::fill_n(block[j], kernels::lanes, row[j]);
  run(bind(parameters), block[0], block[varying_], 1);
  std::vector<double> values(outputs_);
  for (Index j = 0; j < outputs_; ++j) values[j] = *block[varying_ + j];
  return values;
}

}  // namespace mest
