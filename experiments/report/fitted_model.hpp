// A fit as a function of its variables, whether they came from a table or from a matrix.
#pragma once

#include <mest/result.hpp>
#include <mest/table.hpp>

#include <functional>
#include <string>
#include <vector>

namespace mest::reporting {

struct Variable {
  std::string name;
  /// Its value in each row of the data. A factor's are positions in `levels`.
  std::function<std::vector<double>()> read;
  std::vector<std::string> levels = {};
};

/// At each of some points: the prediction, its interval, and that of a new row.
struct Curve {
  std::vector<double> fitted;
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> new_lower;
  std::vector<double> new_upper;
  std::vector<double> scale;
};

/// It refers to the data, which must outlive it.
struct FittedModel {
  std::string response;
  /// For each row of the data.
  std::vector<double> observed = {};
  std::vector<double> fitted = {};
  std::vector<Variable> variables = {};
  /// From each variable's values at so many points.
  std::function<Curve(const std::vector<std::vector<double>>& columns, Index points)> curve = {};
};

/// Both throw InputError if the data cannot be those of the fit.
FittedModel model_of(const Fit& fit, const Table& table);
FittedModel model_of(const Fit& fit, MatrixView x, VectorView y);

}  // namespace mest::reporting
