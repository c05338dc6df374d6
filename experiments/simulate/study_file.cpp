// From TOML to a Study. This checks the form; validate() checks the sense.
#include <mest/registry.hpp>
#include <mest/typed_loss.hpp>

#include "experiments/simulate/study.hpp"
#include "framework/data/file_text.hpp"
#include "framework/fail.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

// A value of the file, and the key that leads to it.
class Entry {
 public:
  Entry(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

  [[noreturn]] void refuse(const std::string& problem) const { throw StudyError(key_, problem); }

  [[nodiscard]] bool is_text() const { return node_->is_string(); }
  [[nodiscard]] std::string text() const {
    if (!is_text()) refuse("expected text in quotes");
    return node_->value_or(std::string());
  }
  [[nodiscard]] bool flag() const {
    if (!node_->is_boolean()) refuse("expected true or false, without quotes");
    return node_->value_or(false);
  }
  [[nodiscard]] double number() const {
    if (!node_->is_number()) refuse("expected a number, without quotes");
    return node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                               : node_->as_floating_point()->get();
  }
  /// 1e4 is one too.
  [[nodiscard]] Index whole_number() const {
    if (node_->is_integer()) return node_->as_integer()->get();
    const double value = number();
    if (value != std::round(value) || std::abs(value) > 0x1p53) refuse("expected a whole number");
    return static_cast<Index>(value);
  }
  template <class Enumeration>
  [[nodiscard]] Enumeration choice(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, text());
    if (found == names.end()) {
      refuse(fmt::format("there is no `{}`. Choose from: {}", text(), fmt::join(names, ", ")));
    }
    return static_cast<Enumeration>(found - names.begin());
  }

  /// One value is a list of one.
  template <class Read>
  [[nodiscard]] auto list(const Read& read) const {
    std::vector<std::invoke_result_t<Read, Entry>> values;
    if (const toml::array* array = node_->as_array()) {
      for (const toml::node& node : *array) {
        values.push_back(
            std::invoke(read, Entry(node, fmt::format("{}[{}]", key_, values.size()))));
      }
    } else {
      values.push_back(std::invoke(read, *this));
    }
    return values;
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> names;
    for (const auto& pair : table()) names.emplace_back(pair.first.str());
    return names;
  }
  void allow_only(std::initializer_list<std::string_view> known) const {
    for (const std::string& name : keys()) {
      if (std::ranges::contains(known, name)) continue;
      at(name).refuse(
          fmt::format("there is no such key.{} The keys here are: {}",
                      suggestion(name, std::vector<std::string>(known.begin(), known.end())),
                      fmt::join(known, ", ")));
    }
  }
  [[nodiscard]] std::optional<Entry> find(std::string_view name) const {
    const toml::node* node = table().get(name);
    return node != nullptr ? std::optional(Entry(*node, key_of(name))) : std::nullopt;
  }
  [[nodiscard]] Entry at(std::string_view name) const {
    if (const auto found = find(name)) return *found;
    throw StudyError(key_of(name), "this key is needed, and is missing");
  }

 private:
  [[nodiscard]] const toml::table& table() const {
    if (!node_->is_table()) refuse("expected a table, such as { key = value }");
    return *node_->as_table();
  }
  [[nodiscard]] std::string key_of(std::string_view name) const {
    return fmt::format("{}{}{}", key_, key_.empty() ? "" : ".", name);
  }

  const toml::node* node_;
  std::string key_;
};

// "huber(k=2)", "barron.toml", or a table with such a `loss` and the `shapes` to fix.
Loss read_loss_entry(const Entry& entry, const std::filesystem::path& directory) {
  const auto blaming = [](const Entry& culprit, const auto& make) {
    try {
      return make();
    } catch (const InputError& error) {
      culprit.refuse(error.what());
    }
  };
  const Entry name = entry.is_text() ? entry : entry.at("loss");
  const std::string text = name.text();
  Loss loss = blaming(name, [&] { return named_loss(text, directory); });
  if (const auto shapes = entry.is_text() ? std::nullopt : entry.find("shapes")) {
    for (const std::string& shape : shapes->keys()) {
      const double value = shapes->at(shape).number();
      loss = blaming(shapes->at(shape), [&] { return loss.with(shape, value); });
    }
  }
  return loss;
}

StudyEstimator read_estimator(const Entry& entry, const std::filesystem::path& directory) {
  if (entry.is_text()) return {read_loss_entry(entry, directory)};
  entry.allow_only(
      {"loss", "shapes", "name", "true_weights", "scale_model", "covariance", "solver"});
  StudyEstimator estimator{read_loss_entry(entry, directory)};
  if (const auto value = entry.find("name")) estimator.name = value->text();
  if (const auto value = entry.find("true_weights")) estimator.true_weights = value->flag();
  if (const auto value = entry.find("scale_model")) estimator.scale_model = value->text();
  if (const auto value = entry.find("covariance")) estimator.covariance = value->text();
  if (const auto value = entry.find("solver")) estimator.solver = value->text();
  return estimator;
}

Contamination read_contamination(const Entry& entry) {
  using Kind = Contamination::Kind;
  const auto kind = (entry.is_text() ? entry : entry.at("kind")).choice<Kind>(contamination_names);
  if (kind == Kind::none) {
    if (!entry.is_text()) entry.allow_only({"kind"});
    return {};
  }
  if (kind == Kind::uneven) {
    entry.allow_only({"kind", "size"});
    return {.kind = kind, .size = entry.at("size").number()};
  }
  entry.allow_only({"kind", "share", "size"});
  return {kind, entry.at("share").number(), entry.at("size").number()};
}

StudyDesign read_design(const Entry& entry) {
  entry.allow_only({"law", "correlation", "intercept", "fixed"});
  StudyDesign design;
  if (const auto value = entry.find("law")) design.law = value->choice<StudyDesign::Law>(law_names);
  if (const auto value = entry.find("correlation")) design.correlation = value->number();
  if (const auto value = entry.find("intercept")) design.intercept = value->flag();
  if (const auto value = entry.find("fixed")) design.fixed = value->flag();
  return design;
}

Study read_keys(const Entry& file, const std::filesystem::path& directory) {
  file.allow_only({"title", "sizes", "design", "coefficients", "scale", "noise", "contamination",
                   "estimators", "replications", "level", "seed"});
  Study study;
  if (const auto value = file.find("title")) study.title = value->text();
  if (const auto value = file.find("design")) study.design = read_design(*value);
  if (const auto value = file.find("scale")) study.scale = value->number();
  if (const auto value = file.find("replications")) study.replications = value->whole_number();
  if (const auto value = file.find("level")) study.level = value->number();
  if (const auto value = file.find("seed")) study.seed = value->whole_number();
  if (const auto value = file.find("contamination")) {
    study.contamination = value->list(read_contamination);
  }
  study.sizes = file.at("sizes").list(&Entry::whole_number);
  study.coefficients = file.at("coefficients").list(&Entry::number);
  study.noise = file.at("noise").list([&](const Entry& entry) {
    if (!entry.is_text()) entry.allow_only({"loss", "shapes"});
    return read_loss_entry(entry, directory);
  });
  study.estimators = file.at("estimators").list([&](const Entry& entry) {
    return read_estimator(entry, directory);
  });
  return study;
}

// ", line N" for the key or, where that is not in the file, for the nearest that encloses it.
std::string line_of(const toml::table& file, std::string_view key) {
  for (; !key.empty(); key = key.substr(0, key.find_last_of(".["))) {
    if (const toml::node* node = file.at_path(key).node()) {
      return fmt::format(", line {}", node->source().begin.line);
    }
    if (key.find_last_of(".[") == std::string_view::npos) break;
  }
  return {};
}

}  // namespace

Study parse_study(std::string_view toml, const std::string& source,
                  const std::filesystem::path& directory) {
  toml::table file;
  try {
    file = toml::parse(toml);
    Study study = read_keys(Entry(file, {}), directory);
    validate(study);
    return study;
  } catch (const toml::parse_error& error) {
    fail("{}, line {}, column {}: {}", source, error.source().begin.line,
         error.source().begin.column, error.description());
  } catch (const StudyError& error) {
    fail("{}{}, key {}", source, line_of(file, error.key()), error.what());
  }
}

Study read_study(const std::filesystem::path& path) {
  const FileText file(path);
  return parse_study(file.text(), file.name(), path.parent_path());
}

}  // namespace mest
