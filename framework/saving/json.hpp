// The pieces of a saved model. Readers throw InputError or a nlohmann exception.
#pragma once

#include <mest/loss.hpp>

#include "framework/formula/formula.hpp"

#include <nlohmann/json.hpp>

namespace mest::saving {

using Json = nlohmann::ordered_json;

/// NaN is null, and the infinities are "inf" and "-inf".
Json write_number(double value);
double read_number(const Json& json);
Json write_numbers(std::span<const double> values);
std::vector<double> read_numbers(const Json& json, std::size_t size);
/// A whole number from 0 to `most`.
Index read_count(const Json& json, Index most);
/// The member of this name, which must be a list.
const Json& list_at(const Json& json, const char* key);

Json write_expr(const std::optional<Expr>& expr);
std::optional<Expr> read_expr(const Json& json, std::size_t inputs);

Json write_loss(const Loss& loss);
Loss read_loss(const Json& json);

Json write_formula(const Formula& formula);
Formula read_formula(const Json& json);

}  // namespace mest::saving
