#pragma once

#include <mest/error.hpp>
#include <mest/simulate.hpp>

#include <array>

namespace mest {

/// The words of a study's file, in the order of the enumerations.
inline constexpr std::array<std::string_view, 2> law_names{"normal", "uniform"};
inline constexpr std::array<std::string_view, 4> contamination_names{"none", "outliers", "leverage",
                                                                     "uneven"};

/// A mistake at a key of a study, such as "sizes[1]" or "design.correlation".
class StudyError : public InputError {
 public:
  StudyError(const std::string& key, const std::string& problem)
      : InputError("`" + key + "`: " + problem), key_(key) {}

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// Throws StudyError.
void validate(const Study& study);

Index predictors(const Study& study);
std::string coefficient_name(const Study& study, Index j);

}  // namespace mest
