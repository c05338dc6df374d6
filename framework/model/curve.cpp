#include "framework/model/curve.hpp"

#include "framework/expression/graph.hpp"
#include "framework/kernels/block.hpp"
#include "framework/kernels/selection.hpp"

namespace mest {
namespace {

// The response becomes one more input for each row, between the columns and the parameters.
std::vector<Expr> derivatives_and_residual(Expr prediction, int columns, int parameters) {
  for (int j = columns + parameters; j-- > columns;)
    prediction = substitute(prediction, j, input(j + 1));
  std::vector<Expr> outputs;
  outputs.reserve(parameters + 1);
  for (int j = 0; j < parameters; ++j) outputs.push_back(derivative(prediction, columns + 1 + j));
  outputs.push_back(input(columns) - prediction);
  return outputs;
}

std::vector<Expr> second_derivatives(std::span<const Expr> first, int columns) {
  std::vector<Expr> outputs;
  for (int j = 0; j + 1 < std::ssize(first); ++j) {
    for (int k = 0; k <= j; ++k) outputs.push_back(derivative(first[j], columns + 1 + k));
  }
  return outputs;
}

}  // namespace

Curve::Curve(Expr prediction, std::span<const kernels::Source> columns, VectorView response,
             Index parameters)
    : prediction_(std::move(prediction)),
      size_(parameters),
      first_outputs_(derivatives_and_residual(prediction_, static_cast<int>(columns.size()),
                                              static_cast<int>(parameters))),
      first_(first_outputs_, static_cast<int>(columns.size()) + 1),
      second_(second_derivatives(first_outputs_, static_cast<int>(columns.size())),
              static_cast<int>(columns.size()) + 1) {
  sources_.assign(columns.begin(), columns.end());
  sources_.push_back(source_of(response));
}

double Curve::typical_response(const RowSet& set) const {
  const std::vector<Index> rows = sample_rows(set.size, 32, 0);
  const Block block(1);
  set.pack_scaled({&sources_.back(), 1}, {0, std::ssize(rows), rows.data()}, block[0]);
  return quantile_of_magnitudes({block[0], rows.size()}, 0.5);
}

std::vector<double> Curve::bind(const Vector& parameters) const {
  return first_.bind(span_of(parameters));
}

std::vector<double> Curve::bind_second(const Vector& parameters) const {
  return second_.bind(span_of(parameters));
}

void Curve::load(std::span<const double> bound, const RowSet& set, kernels::Rows rows, bool scaled,
                 double* out) const {
  run(first_, bound, set, rows, scaled, out);
}

void Curve::load_second(std::span<const double> bound, const RowSet& set, kernels::Rows rows,
                        double* out) const {
  run(second_, bound, set, rows, true, out);
}

void Curve::run(const Program& program, std::span<const double> bound, const RowSet& set,
                kernels::Rows rows, bool scaled, double* out) const {
  const Block inputs(std::ssize(sources_));
  set.pack(sources_, rows, inputs[0]);
  program.run(bound, inputs[0], out, rows.count);
  scaled &= !set.scales.empty();
  if (scaled) set.pack_scales(rows, inputs[0]);
  const Index padded = kernels::padded(rows.count);
  for (Index j = 0; j < program.outputs(); ++j, out += kernels::block_stride) {
    std::fill(out + rows.count, out + padded, 0.0);
    if (scaled) kernels::active().multiply(out, inputs[0], 1, padded, out);
  }
}

}  // namespace mest
