#include <mest/predict.hpp>

#include "framework/fail.hpp"
#include "framework/kernels/parallel.hpp"
#include "framework/kernels/row_buffer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

namespace mest {
namespace {

using Columns = std::vector<const std::vector<double>*>;

constexpr Index piece_rows = 8192;

// Numbers read back as the same doubles.
void format_rows(const Columns& columns, bool numbered, Index first, RowVector<char>& text) {
  constexpr std::size_t widest_cell = 32;
  const Index count = std::clamp<Index>(std::ssize(*columns.front()) - first, 0, piece_rows);
  text.clear();
  text.resize(count * (columns.size() + 1) * widest_cell);
  char* out = text.data();
  const auto write = [&](auto value) {
    out = std::isnan(value) ? std::copy_n("NA", 2, out)
                            : fmt::format_to(out, FMT_COMPILE("{}"), value);
    *out++ = ',';
  };
  for (Index row = first; row < first + count; ++row) {
    if (numbered) write(row + 1);
    for (const std::vector<double>* column : columns) write((*column)[row]);
    out[-1] = '\n';
  }
  text.resize(out - text.data());
}

// Each round formats some pieces while those of the round before are written.
void write_table(std::string_view header, const Columns& columns, bool numbered,
                 const TextSink& sink) {
  const Index pieces = (std::ssize(*columns.front()) + piece_rows - 1) / piece_rows;
  const Index batch = std::clamp<Index>(pieces, 1, 12);
  std::vector<RowVector<char>> ready(batch);
  std::vector<RowVector<char>> next(batch);
  sink(header);
  for (Index first = 0; first < pieces + batch; first += batch, ready.swap(next)) {
    for_each_job(1 + batch, [&](Index job) {
      if (job > 0)
        return format_rows(columns, numbered, (first + job - 1) * piece_rows, next[job - 1]);
      for (const RowVector<char>& piece : ready) {
        if (!piece.empty()) sink({piece.data(), piece.size()});
      }
    });
  }
}

std::string collected(const TextSource& source) {
  std::string text;
  source([&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace

void write_csv(const Predictions& predictions, const TextSink& sink) {
  const Predictions& p = predictions;
  if (p.lower.size() != p.fitted.size())
    return write_table("prediction\n", {&p.fitted}, false, sink);
  write_table("prediction,std_error,mean_lower,mean_upper,lower,upper\n",
              {&p.fitted, &p.std_error, &p.mean_lower, &p.mean_upper, &p.lower, &p.upper}, false,
              sink);
}

std::string to_csv(const Predictions& predictions) {
  return collected([&](const TextSink& sink) { write_csv(predictions, sink); });
}

std::string rows_to_csv(const Fit& fit, const Table& table) {
  const std::vector<double> residuals = fit.residuals();
  if (std::ssize(residuals) != table.rows()) fail("this is not the table that was fitted");
  const std::vector<double> weights = fit.robust_weights();
  const Predictions found = predict(fit, table, {.intervals = false, .allow_new_levels = true});
  return collected([&](const TextSink& sink) {
    write_table("row,fitted,residual,robust_weight\n", {&found.fitted, &residuals, &weights}, true,
                sink);
  });
}

}  // namespace mest
