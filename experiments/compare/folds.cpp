#include "experiments/compare/folds.hpp"

#include "framework/fail.hpp"

namespace mest {

void cross_validate(const Table& /*table*/, std::string_view /*formula*/,
                    const Options& /*options*/, Comparison& /*comparison*/) {
  fail("cross-validation is not built yet");
}

}  // namespace mest
