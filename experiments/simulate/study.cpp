#include "experiments/simulate/study.hpp"

#include <mest/losses/gaussian.hpp>

#include "experiments/simulate/replication.hpp"
#include "framework/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace mest {
namespace {

// Far above real use. Past them a slip of the finger would exhaust the memory or never end.
constexpr Index most_values = 1'000'000'000;
constexpr Index most_replications = 1'000'000'000;
constexpr double most_figures = 1e6;

template <class Value>
void require(bool holds, const std::string& key, const Value& value, std::string_view rule) {
  if (!holds) throw StudyError(key, fmt::format("this is {} but must be {}", value, rule));
}

// A list is not empty, each entry passes `check`, and no two have the same label.
template <class Entry, class Check>
void check_list(const std::string& key, const std::vector<Entry>& entries, const Check& check) {
  if (entries.empty()) throw StudyError(key, "a study needs at least one");
  std::set<std::string> labels;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", key, i);
    std::string label;
    try {
      label = check(place, entries[i]);
    } catch (const StudyError&) {
      throw;
    } catch (const InputError& error) {
      throw StudyError(place, error.what());
    }
    if (!labels.insert(label).second) {
      throw StudyError(place, fmt::format("{} is listed twice", label));
    }
  }
}

void check_noise(const std::string& key, const Loss& noise) {
  for (std::size_t j = 0; j < noise.shapes().size(); ++j) {
    if (!noise.is_estimated(j)) continue;
    throw StudyError(key, fmt::format("the true noise needs a value for the shape {} of {}",
                                      noise.shapes()[j].name, noise.name()));
  }
  const Distribution has_a_density(noise);
}

void check_contamination(const std::string& key, const Contamination& contamination,
                         Index columns) {
  using Kind = Contamination::Kind;
  const auto [kind, share, size] = contamination;
  if (kind == Kind::outliers || kind == Kind::leverage) {
    require(share >= 0 && share <= 1, key + ".share", share, "from 0 to 1");
  }
  require(std::isfinite(size), key + ".size", size, "finite");
  if ((kind == Kind::leverage || kind == Kind::uneven) && columns == 0) {
    throw StudyError(key, "this acts through x1, and `coefficients` gives no predictor");
  }
}

// Options that no data could satisfy show in one step of a fit to clean data.
void check_estimator(const Study& study, const StudyEstimator& estimator) {
  const Study clean{.design = {.intercept = study.design.intercept},
                    .coefficients = std::vector<double>(study.coefficients.size())};
  const Scenario scenario{std::ssize(study.coefficients) + 20, Distribution(Gaussian{}), {}};
  fit_sample(clean, draw_sample(clean, scenario, 0), estimator, {.max_iterations = 1});
}

void check_numbers(const Study& study) {
  require(study.replications >= 2 && study.replications <= most_replications, "replications",
          study.replications, fmt::format("from 2 to {}", most_replications));
  require(study.level > 0 && study.level < 1, "level", study.level, "between 0 and 1");
  require(study.scale > 0 && study.scale < infinity, "scale", study.scale, "finite and above 0");
  const double correlation = study.design.correlation;
  require(correlation >= 0 && correlation < 1, "design.correlation", correlation,
          "0 or more, and below 1");
  const double figures = real(std::ssize(study.sizes)) * real(std::ssize(study.noise)) *
                         real(std::ssize(study.contamination)) *
                         real(std::ssize(study.estimators)) * real(std::ssize(study.coefficients));
  if (figures > most_figures) {
    throw StudyError("sizes", fmt::format("the grid gives {} rows of results, and the limit is {}",
                                          figures, most_figures));
  }
}

}  // namespace

std::string Contamination::label() const {
  const std::string_view name = contamination_names.at(std::to_underlying(kind));
  if (kind == Kind::none) return std::string(name);
  if (kind == Kind::uneven) return fmt::format("{}(size={})", name, size);
  return fmt::format("{}(share={}, size={})", name, share, size);
}

std::string StudyEstimator::label() const {
  if (!name.empty()) return name;
  std::string text = loss.label();
  if (true_weights) text += ", true weights";
  if (!scale_model.empty()) text += ", scale " + scale_model;
  if (covariance != "auto") text += ", " + covariance;
  if (solver != "auto") text += ", " + solver;
  return text;
}

Index predictors(const Study& study) {
  return std::ssize(study.coefficients) - (study.design.intercept ? 1 : 0);
}

std::string coefficient_name(const Study& study, Index j) {
  const Index column = study.design.intercept ? j : j + 1;
  return column == 0 ? "(Intercept)" : fmt::format("x{}", column);
}

void validate(const Study& study) {
  check_numbers(study);
  check_list("coefficients", study.coefficients, [](const std::string& key, double value) {
    require(std::isfinite(value), key, value, "finite");
    return key;
  });
  const Index count = std::ssize(study.coefficients);
  check_list("sizes", study.sizes, [&](const std::string& key, Index size) {
    require(size > count, key, size, fmt::format("more than the {} coefficients", count));
    require(size <= most_values / count, key, size, fmt::format("at most {}", most_values / count));
    return std::to_string(size);
  });
  check_list("noise", study.noise, [](const std::string& key, const Loss& noise) {
    check_noise(key, noise);
    return noise.label();
  });
  check_list("contamination", study.contamination, [&](const std::string& key, const auto& entry) {
    check_contamination(key, entry, predictors(study));
    return entry.label();
  });
  check_list("estimators", study.estimators, [&](const std::string& /*key*/, const auto& entry) {
    check_estimator(study, entry);
    return entry.label();
  });
}

}  // namespace mest
