#include <mest/typed_loss.hpp>

#include "framework/data/file_text.hpp"
#include "framework/fail.hpp"

#include <toml++/toml.h>

namespace mest {
namespace {

TypedLoss read_keys(const toml::table& keys) {
  TypedLoss text{.formula = {}, .name = {}};
  for (const auto& entry : keys) {
    const std::string_view key = entry.first.str();
    const auto string = [&](const toml::node& node) {
      if (!node.is_string())
        fail("line {}: `{}` takes text in quotes", node.source().begin.line, key);
      return node.value_or(std::string());
    };
    const toml::node& value = entry.second;
    if (key == "name") {
      text.name = string(value);
    } else if (key == "summary") {
      text.summary = string(value);
    } else if (key == "nll" || key == "rho") {
      text.formula = string(value);
      text.robust = key == "rho";
    } else if (key == "params" && value.is_array()) {
      for (const toml::node& shape : *value.as_array()) text.shapes.push_back(string(shape));
    } else {
      fail("line {}: expected name, summary, nll, rho or params = [\"NAME=START\", ...], not `{}`",
           value.source().begin.line, key);
    }
  }
  if (text.name.empty()) fail("a loss needs a `name`");
  if (keys.contains("nll") == keys.contains("rho")) fail("a loss needs one of `nll` and `rho`");
  return text;
}

}  // namespace

Loss read_loss(const std::filesystem::path& path) {
  const FileText file(path, 1U << 20U);
  try {
    return typed_loss(read_keys(toml::parse(file.text())));
  } catch (const toml::parse_error& error) {
    fail("{}, line {}, column {}: {}", file.name(), error.source().begin.line,
         error.source().begin.column, error.description());
  } catch (const InputError& error) {
    fail("{}: {}", file.name(), error.what());
  }
}

}  // namespace mest
