#pragma once

#include <mest/loss.hpp>

#include "framework/expression/program.hpp"
#include "framework/loss/normaliser.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

namespace mest::detail {

/// A loss with its programs, each of which is derived and compiled when first needed.
class LossDefinition {
 public:
  explicit LossDefinition(LossSpec spec);

  [[nodiscard]] const LossSpec& spec() const { return spec_; }

  /// Fills a LossBlock from u. The parameters are the shapes, then the width of the smoothing.
  const Program& rows(const Loss& loss, int shape_order, bool smoothed) const;
  /// `loss` is any that has this definition.
  bool has_kink_off_centre(const Loss& loss) const;
  /// The closed-form log normaliser, laid out like a LossBlock's rho at order 2.
  const Program& log_normaliser() const;
  /// Every fit needs the normaliser where the shapes start, so the first that is found is kept.
  const LogNormaliser* kept_normaliser(std::span<const double> shapes) const;
  void keep_normaliser(std::span<const double> shapes, const LogNormaliser& normaliser) const;

 private:
  struct Lazy {
    std::once_flag once;
    std::optional<Program> program;
  };

  LossSpec spec_;
  std::vector<std::string> shape_names_;  // What spec_'s shapes view.
  mutable std::array<std::array<Lazy, 2>, 3> rows_;
  mutable Lazy log_normaliser_;
  mutable struct {
    std::once_flag once;
    std::atomic<bool> ready;
    std::vector<double> shapes;
    LogNormaliser normaliser;
  } kept_;
  mutable std::once_flag kink_sought_;
  mutable bool kink_off_centre_ = false;
};

}  // namespace mest::detail
