// Fits of which some may be refused without ending the experiment.
#pragma once

#include <mest/fit.hpp>

#include <algorithm>
#include <optional>
#include <span>

namespace mest {

struct FitAttempt {
  std::optional<Fit> fit;
  std::string refusal = {};

  /// Empty if it converged.
  [[nodiscard]] std::string failure() const {
    if (!fit) return refusal;
    return fit->converged() ? std::string() : fit->stop_reason();
  }
};

inline FitAttempt attempt_fit(const Table& table, std::string_view formula, const Loss& loss,
                              const Options& options) {
  try {
    return {fit(table, formula, loss, options)};
  } catch (const InputError& error) {
    return {std::nullopt, error.what()};
  }
}

/// Where every fit is refused, the fault is in the input.
inline void require_some_fit(std::span<const FitAttempt> attempts) {
  if (std::ranges::none_of(attempts, [](const auto& attempt) { return attempt.fit.has_value(); })) {
    throw InputError(attempts.front().refusal);
  }
}

/// value - best, which is 0 where both are the same infinity, as for exact fits.
inline double excess_over(double value, double best) { return value == best ? 0 : value - best; }

}  // namespace mest
