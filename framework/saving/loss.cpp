#include "framework/fail.hpp"
#include "framework/loss/definition.hpp"
#include "framework/saving/json.hpp"

namespace mest::saving {
namespace {

constexpr std::size_t most_shapes = 32;

constexpr auto trait_names = std::to_array<std::pair<const char*, bool Traits::*>>(
    {{"convex", &Traits::convex},
     {"symmetric", &Traits::symmetric},
     {"smooth", &Traits::smooth},
     {"quadratic", &Traits::quadratic},
     {"piecewise_linear", &Traits::piecewise_linear},
     {"robust", &Traits::robust}});

constexpr auto formula_names =
    std::to_array<std::pair<const char*, std::optional<Expr> LossSpec::*>>(
        {{"rho", &LossSpec::rho},
         {"log_normaliser", &LossSpec::log_normaliser},
         {"cdf", &LossSpec::cdf},
         {"quantile", &LossSpec::quantile}});

// Predictions do without it, since its quantiles are saved.
class UnsavedCode final : public BlockLoss {
  void evaluate(const LossBlock& /*block*/) const override {
    fail("this loss is compiled code, which a saved model does not hold");
  }
};

}  // namespace

Json write_loss(const Loss& loss) {
  Json json{{"name", loss.name()}, {"summary", loss.summary()}, {"shapes", Json::array()}};
  for (const auto& [name, trait] : trait_names) json["traits"][name] = loss.traits().*trait;
  for (std::size_t j = 0; const Shape& shape : loss.shapes()) {
    json["shapes"].push_back({{"name", shape.name},
                              {"start", shape.start},
                              {"above", write_number(shape.above)},
                              {"below", write_number(shape.below)},
                              {"closed", shape.closed},
                              {"tuning", shape.tuning},
                              {"fixed", loss.is_fixed(j) ? Json(loss.values()[j]) : Json()}});
    ++j;
  }
  for (const auto& [name, formula] : formula_names) {
    json[name] = write_expr(loss.definition().spec().*formula);
  }
  return json;
}

Loss read_loss(const Json& json) {
  const Json& shapes = list_at(json, "shapes");
  if (shapes.size() > most_shapes) fail("the loss has more than {} shapes", most_shapes);
  LossSpec spec;
  json.at("name").get_to(spec.name);
  json.at("summary").get_to(spec.summary);
  for (const auto& [name, trait] : trait_names)
    json.at("traits").at(name).get_to(spec.traits.*trait);
  for (const Json& shape : shapes) {
    spec.shapes.push_back({shape.at("name").get_ref<const std::string&>(),
                           read_number(shape.at("start")), read_number(shape.at("above")),
                           read_number(shape.at("below")), shape.at("closed").get<bool>(),
                           shape.at("tuning").get<bool>()});
  }
  for (const auto& [name, formula] : formula_names) {
    spec.*formula = read_expr(json.at(name), 1 + shapes.size());
  }
  if (!spec.rho) spec.block = std::make_shared<UnsavedCode>();
  Loss loss(std::move(spec));
  for (const Json& shape : shapes) {
    if (shape.at("fixed").is_null()) continue;
    loss = loss.with(shape.at("name").get<std::string>(), read_number(shape.at("fixed")));
  }
  return loss;
}

}  // namespace mest::saving
