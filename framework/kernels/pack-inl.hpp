// Copies the caller's rows into a block. Included once for each SIMD target.
#if defined(MEST_KERNELS_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MEST_KERNELS_PACK_INL
#undef MEST_KERNELS_PACK_INL
#else
#define MEST_KERNELS_PACK_INL
#endif

#include "framework/kernels/algebra-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mest::kernels::HWY_NAMESPACE {

// Consecutive rows of the data, and where they go in the block.
struct Run {
  Index first;
  Index count;
  Index place;
};

HWY_INLINE Vec standardised(const Source& source, Vec value) {
  return hn::MulSub(value, all(source.factor), all(source.shift));
}

HWY_INLINE Vec load_rows(const Source& source, Index row) {
  const Vec value = source.data != nullptr ? load(source.data + row) : all(1);
  if (source.codes == nullptr) return value;
  return hn::IfThenElseZero(load(source.codes + row) == all(source.level), value);
}

// A vector may spill past its run, since the next run overwrites that, but not past `end`.
HWY_INLINE void pack_run(const Source source, const Run run, Index end, double* HWY_RESTRICT out) {
  Index i = 0;
  const Index whole = source.stride == 1 ? std::min(run.count, end - run.first - width + 1) : 0;
  if (source.codes == nullptr && source.data != nullptr) {
#pragma GCC unroll 4
    for (; i < whole; i += width) {
      store(standardised(source, load(source.data + run.first + i)), out + run.place + i);
    }
  }
  for (; i < whole; i += width) {
    store(standardised(source, load_rows(source, run.first + i)), out + run.place + i);
  }
  for (; i < run.count; ++i) {
    out[run.place + i] = (source.value(run.first + i) * source.factor) - source.shift;
  }
}

inline void pack_scattered(const Source source, const Rows rows, double* HWY_RESTRICT out) {
  for (Index i = 0; i < rows.count; ++i) {
    out[i] = (source.value(rows.list[i]) * source.factor) - source.shift;
  }
}

// How many sources at the front are neighbouring columns of a row-major matrix.
inline Index side_by_side(std::span<const Source> sources) {
  const Source& first = sources.front();
  Index count = 0;
  while (count < std::ssize(sources) && first.stride > 1 && first.data != nullptr &&
         sources[count].data == first.data + count && sources[count].stride == first.stride &&
         sources[count].codes == nullptr) {
    ++count;
  }
  return count;
}

// Transposes `width` such columns, a square at a time.
inline void pack_across(const Source* sources, const Rows rows, double* HWY_RESTRICT out) {
  for (Index i = 0; i < rows.count; i += width) {
    Vec square[width];
    for (Index k = 0; k < width; ++k) {
      const Index place = std::min(i + k, rows.count - 1);
      const Index row = rows.list != nullptr ? rows.list[place] : rows.first + place;
      square[k] = load(sources->data + (row * sources->stride));
    }
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (Index span = width; span > 1; span /= 2) {
      Vec dealt[width];
      for (Index k = 0; k < width / 2; ++k) {
        dealt[k] = hn::ConcatEven(tag, square[(2 * k) + 1], square[2 * k]);
        dealt[k + (width / 2)] = hn::ConcatOdd(tag, square[(2 * k) + 1], square[2 * k]);
      }
      for (Index k = 0; k < width; ++k) square[k] = dealt[k];
    }
#endif
    for (Index k = 0; k < width; ++k) {
      store(standardised(sources[k], square[k]), out + (k * block_stride) + i);
    }
  }
}

// None, if the rows are too scattered for runs to pay.
inline std::span<const Run> find_runs(Rows rows, std::span<Run> room) {
  std::size_t count = 0;
  if (rows.list == nullptr) room[count++] = {rows.first, rows.count, 0};
  for (Index i = 0; i < rows.count && rows.list != nullptr; ++i) {
    if (i == 0 || rows.list[i] != rows.list[i - 1] + 1) {
      if (count == room.size()) return {};
      room[count++] = {rows.list[i], 0, i};
    }
    ++room[count - 1].count;
  }
  return room.first(count);
}

inline void ask_for_next(std::span<const Source> sources, Index first, Index count,
                         ReadAhead& ahead) {
  // Unless the data are aligned, a block ends within one cache line and the next begins there.
  const Index shared = lanes - 1;
  const double* codes = nullptr;
  for (std::size_t j = 0; j < sources.size();
       j += std::max<Index>(side_by_side(sources.subspan(j)), 1)) {
    const Source& source = sources[j];
    const bool repeats = source.codes != nullptr && source.codes == codes;
    if (source.codes != nullptr && !repeats) ahead.add(codes = source.codes, first + shared, count);
    if (source.data != nullptr && !repeats && source.stride <= 2 * std::ssize(sources)) {
      ahead.add(source.data, (first * source.stride) + shared,
                count * std::max<Index>(source.stride, 0));
    }
  }
}

inline void pack(std::span<const Source> sources, Rows rows, const double* row_scale, double* out) {
  Run room[block_rows / 4];
  const std::span<const Run> runs = find_runs(rows, room);
  const Index end = runs.empty() ? 0 : runs.back().first + runs.back().count;
  const Index count = padded(rows.count);
  ReadAhead& ahead = read_ahead();
  if (rows.streaming && !runs.empty()) {
    ask_for_next(sources, end, std::clamp(end - runs[0].first, rows.count, 2 * rows.count), ahead);
  }
  for (Index j = 0; j < std::ssize(sources);) {
    const Index across = side_by_side(sources.subspan(j));
    for (Index k = 0; k < across && across >= width; k += width) {
      const Index column = j + std::min(k, across - width);
      pack_across(&sources[column], rows, out + (column * block_stride));
      ahead.after(5 * count);
    }
    for (const Index last = j + std::max<Index>(across, 1); j < last; ++j) {
      double* column = out + (j * block_stride);
      if (sources[j].is_constant()) {
        for (Index i = 0; i < count; i += width) store(all(1), column + i);
      } else if (across < width) {
        if (runs.empty()) pack_scattered(sources[j], rows, column);
        for (const Run run : runs) pack_run(sources[j], run, end, column);
      }
      std::fill(column + rows.count, column + count, 0.0);
      if (row_scale != nullptr) multiply(column, row_scale, 1, count, column);
      ahead.after(2 * count / width);
    }
  }
}

}  // namespace mest::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
