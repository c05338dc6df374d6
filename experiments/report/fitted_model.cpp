// TEMPORARY
#include "experiments/report/fitted_model.hpp"
#include <algorithm>
#include "experiments/report/residuals.hpp"
#include "framework/result/record.hpp"
namespace mest::reporting {
FittedModel model_of(const Fit& fit, const Table& table) {
  FittedModel m{.response = fit.record().coefficients.formula->response->name};
  m.observed = m.fitted = fit.predict(table);
  auto r = fit.residuals();
  for (size_t i = 0; i < r.size(); ++i) m.observed[i] += r[i];
  std::vector<std::string> names;
  for (auto& t : fit.record().coefficients.formula->terms)
    for (auto& v : t.variables)
      if (std::ranges::find(names, v) == names.end()) names.push_back(v);
  for (auto& n : names) m.variables.push_back({n, [&table, n] { return table.numbers(n); }});
  m.curve = [&fit, names](auto& c, Index) {
    Table g;
    for (size_t j = 0; j < c.size(); ++j) g.add(names[j], c[j]);
    auto f = fit.predict(g);
    auto s = [&](double k) { return tabulate(f, [&](double v) { return v + k * fit.scale(); }); };
    return Curve{f, s(-.3), s(.3), s(-2), s(2), tabulate(f, [](double) {return 1.; })};
  };
  return m;
}
FittedModel model_of(const Fit&, MatrixView, VectorView) { return {}; }
}  // namespace mest::reporting
