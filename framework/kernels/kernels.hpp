// The vector code, compiled for each SIMD target and chosen at run time.
//
// Unless a function says otherwise, `count` is a multiple of `lanes` and rows past the data are 0.
#pragma once

#include <mest/views.hpp>

#include "framework/kernels/double_double.hpp"
#include "framework/kernels/op.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace mest::kernels {

/// The most doubles that a vector holds.
inline constexpr Index lanes = 8;
inline constexpr Index block_rows = 256;
/// Not a power of two, so that the columns of a block fall in different cache sets.
inline constexpr Index block_stride = block_rows + lanes;

constexpr Index padded(Index count) { return (count + lanes - 1) / lanes * lanes; }

template <class T>
struct ColumnsOf {
  const T* data = nullptr;
  Index size = 0;
  Index stride = block_stride;

  const T* operator[](Index j) const { return data + (j * stride); }
  [[nodiscard]] ColumnsOf part(Index first, Index count) const {
    return {(*this)[first], count, stride};
  }
};
using Columns = ColumnsOf<double>;

enum class Precision : std::uint8_t {
  full,
  /// Floats within a block, and so twice as fast. It is for what only steers a search.
  rough,
};
/// A rough product takes anything less for 0. It overflows past about 1e38.
inline constexpr double least_rough_value = 1e-12;
/// On fewer columns, making the floats costs as much as they save.
inline constexpr Index fewest_rough_columns = 16;

/// A column in the caller's memory, to be read as value * factor - shift. No data means 1.
struct Source {
  const double* data = nullptr;
  Index stride = 1;
  double factor = 1;
  double shift = 0;
  /// If given, the value is 0 but in the rows whose code is `level`.
  const double* codes = nullptr;
  double level = 0;

  [[nodiscard]] bool is_constant() const { return data == nullptr && codes == nullptr; }
  [[nodiscard]] double value(Index row) const {
    if (codes != nullptr && codes[row] != level) return 0;
    return data != nullptr ? data[row * stride] : 1;
  }
};

/// `count` rows (any number up to block_rows): those listed or, with no list, those from `first`.
struct Rows {
  Index first = 0;
  Index count = 0;
  const Index* list = nullptr;
  /// The rows that follow are wanted next, and are not in cache. See for_each_block().
  bool streaming = false;
};

enum class Space : std::uint8_t { shared, input, temporary, output };

struct Operand {
  Space space = Space::shared;
  Index index = 0;
};

struct Instruction {
  Op op = Op::copy;
  Operand result;
  std::array<Operand, most_operands> operands;
};

/// Where each Space begins. A shared value is one double; the others are a block's columns.
struct Memory {
  const double* shared;
  const double* input;
  double* temporary;
  double* output;
};

enum class Maths : std::uint8_t {
  vector,     ///< Within a few units in the last place.
  c_library,  ///< Slower, and the same bits as other programs get.
};

struct Filtered {
  Index below = 0;
  Index kept = 0;
};

struct Neighbours {
  double at_rank;
  double next;
};

/// The doubles that select() needs for so many values.
constexpr Index selection_room(Index count) { return 2 * (count + (4 * lanes)); }

struct Table {
  /// Copies rows into a block, times `row_scale` if given, and pads them with zeros.
  void (*pack)(std::span<const Source> sources, Rows rows, const double* row_scale, double* out);
  /// The same, and adds the other columns times `coefficients` to the last, as combine() would.
  void (*pack_combined)(std::span<const Source> sources, Rows rows, const double* row_scale,
                        const double* coefficients, double* out);
  /// out = base + columns * coefficients. No base means 0; out may be base or one of the columns.
  void (*combine)(Columns columns, const double* coefficients, const double* base, Index count,
                  double* out);
  /// out += columns' * v
  void (*project)(Columns columns, const double* v, Index count, double* out);
  /// out += a' * diag(weights) * b, for a column-major out. No weights means 1.
  /// With `upper`, entries below the diagonal may or may not be updated.
  void (*cross)(Columns a, Columns b, const double* weights, Index count, bool upper, double* out,
                Index out_stride);
  /// out += the upper triangle of z' * diag(weights) * z, for a square out.
  void (*gram)(Columns z, const double* weights, Index count, Precision precision, double* out);
  /// Multiplies the leading columns of a block by an upper triangle, in place.
  void (*transform)(Columns triangle, Index count, double* block);
  /// Each row's sum of squares.
  void (*sum_squares)(Columns columns, Index count, double* out);
  /// out = max((psi - psi_at_zero) / u, 0)
  void (*reweight)(const double* u, const double* psi, const double* psi_slope, double psi_at_zero,
                   Index count, double* out);
  /// Turns IRLS weights into those of Curvature::primal_dual. Each row's line, intercept + slope u,
  /// is its forecast of psi - psi_at_zero, or NaN, and is replaced by the next forecast.
  void (*follow_forecasts)(const double* u, const double* psi_slope, Index count, double* weights,
                           double* intercepts, double* slopes);
  /// out = a * b * factor. No b means 1.
  void (*multiply)(const double* a, const double* b, double factor, Index count, double* out);
  /// The sum of a * b. No b means 1.
  double (*dot)(const double* a, const double* b, Index count);

  /// high + low = (high - shift) * row_scale, to twice the precision of a double.
  void (*centre_precisely)(double shift, const double* row_scale, Index count, double* high,
                           double* low);
  DoubleDouble (*dot_precisely)(const double* a_high, const double* a_low, const double* b_high,
                                const double* b_low, Index count);

  /// Counts the values (any number of them, or their magnitudes) below and within [low, high], and
  /// writes those within to `out`, which may be `values` and needs room for all of them.
  Filtered (*filter)(std::span<const double> values, bool magnitudes, double low, double high,
                     double* out);
  /// Of any number of values, or their magnitudes. Those past the last that is not NaN are
  /// infinite.
  Neighbours (*select)(std::span<const double> values, bool magnitudes, Index rank, double* room);

  void (*run)(std::span<const Instruction> instructions, Memory memory, Index count, Maths maths);
};

/// The kernels of the best target that this machine has.
const Table& active();

}  // namespace mest::kernels

namespace mest {

inline kernels::Source source_of(VectorView column) { return {column.data, column.stride}; }

}  // namespace mest
