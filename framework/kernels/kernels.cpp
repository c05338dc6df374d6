#include "framework/kernels/kernels.hpp"

// The kernels keep vectors in arrays, which needs a fixed width. Of the others, these add nothing.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/kernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include "framework/kernels/algebra-inl.hpp"
#include "framework/kernels/interpreter-inl.hpp"
#include "framework/kernels/pack-inl.hpp"
#include "framework/kernels/precise-inl.hpp"
#include "framework/kernels/products-inl.hpp"
#include "framework/kernels/selection-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

const Table* table() {
  static constexpr Table kernels{
      .pack = pack,
      .pack_combined = pack_combined,
      .combine = combine,
      .project = project,
      .cross = cross,
      .gram = gram,
      .transform = transform,
      .sum_squares = sum_squares,
      .reweight = reweight,
      .follow_forecasts = follow_forecasts,
      .multiply = multiply,
      .dot = dot,
      .centre_precisely = centre_precisely,
      .dot_precisely = dot_precisely,
      .filter = filter,
      .select = select,
      .run = run,
  };
  return &kernels;
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mest::kernels {

ReadAhead& read_ahead() {
  thread_local ReadAhead own;
  return own;
}

HWY_EXPORT(table);

const Table& active() { return *HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace mest::kernels
#endif
