// Fits and predictions. mest.Fit derives from this Fit, so users read these docstrings.
#include "bindings.hpp"
#include "interruptible.hpp"

#include <mest/fit.hpp>
#include <mest/predict.hpp>
#include <mest/saved_model.hpp>

namespace mest::python {
namespace {

using ReleasesGil = nb::call_guard<nb::gil_scoped_release>;

OutVector copied(std::span<const double> values) {
  return to_numpy({values.begin(), values.end()});
}

// An array that is made for the caller, which a property would otherwise try to tie to its object.
constexpr auto fresh = nb::rv_policy::automatic;

void bind_fit(nb::module_& module) {
  nb::class_<Estimate>(module, "Estimate")
      .def_ro("name", &Estimate::name)
      .def_ro("estimate", &Estimate::estimate)
      .def_ro("std_error", &Estimate::std_error)
      .def_ro("statistic", &Estimate::statistic)
      .def_ro("p_value", &Estimate::p_value)
      .def_ro("lower", &Estimate::lower)
      .def_ro("upper", &Estimate::upper)
      .def_ro("at_bound", &Estimate::at_bound);

  nb::class_<Fit>(module, "Fit")
      .def(nb::init<const Fit&>())
      .def_prop_ro("converged", &Fit::converged, "Whether mest's own test of optimality passed.")
      .def_prop_ro("stop_reason", &Fit::stop_reason, "Why the search ended.")
      .def_prop_ro("warnings", &Fit::warnings, "The text of each warning that the fit gave.")
      .def_prop_ro(
          "estimates", [](const Fit& self) { return copied(self.estimates()); }, fresh,
          "The coefficients in order, the intercept first. An aliased one is NaN.")
      .def_prop_ro("covariance_kind", &Fit::covariance_kind, "The estimator of the covariance.")
      .def_prop_ro("degrees_of_freedom", &Fit::degrees_of_freedom,
                   "Of the t tests; infinite where the tests are normal.")
      .def_prop_ro("scale", &Fit::scale,
                   "The maximum-likelihood scale, or a robust loss's. NaN with a scale model.")
      .def_prop_ro("objective", &Fit::objective,
                   "Minus the log-likelihood or, for a robust loss, the sum of rho(u).")
      .def_prop_ro("log_likelihood", &Fit::log_likelihood, "NaN for a robust loss.")
      .def_prop_ro("aic", &Fit::aic, "It counts the scale and the shapes. NaN for a robust loss.")
      .def_prop_ro("bic", &Fit::bic, "It counts the scale and the shapes. NaN for a robust loss.")
      .def_prop_ro(
          "residuals", [](const Fit& self) { return to_numpy(self.residuals()); }, fresh,
          "The response less the prediction, for each row; NaN where the row was left out.")
      .def_prop_ro(
          "robust_weights", [](const Fit& self) { return to_numpy(self.robust_weights()); }, fresh,
          "Each row's psi(u) / u. Under a smooth loss it is 1 at u = 0, and less for an outlier.")
      .def_prop_ro("formula", &Fit::formula, "Empty for a linear fit of arrays.")
      .def_prop_ro("solver", &Fit::solver, "The solver that ran.")
      .def_prop_ro("iterations", &Fit::iterations, "Of the solver.")
      .def_prop_ro("passes", &Fit::passes, "Over the rows.")
      .def_prop_ro("rows", &Fit::rows, "The number that took part.")
      .def_prop_ro("rows_dropped", &Fit::rows_dropped, "The number with a missing value.")
      .def_prop_ro("rank", &Fit::rank, "The number of coefficients that are not aliased.")
      .def_prop_ro("level", &Fit::level, "The confidence level of the intervals.")
      .def_prop_ro("seconds", &Fit::seconds, "From the data to the standard errors.")
      .def(
          "summary", [](const Fit& self) { return summary(self); }, "What print() shows.")
      .def(
          "to_json", [](const Fit& self) { return to_json(self); },
          "What `mest fit --json` prints.")
      .def("save", &save, nb::arg("path"),
           "Write the model for mest.load and `mest predict`, whole or not at all.");

  module.def("coefficients", &Fit::coefficients);
  module.def("scale_coefficients", &Fit::scale_coefficients);
  module.def("shapes", &Fit::shapes);
  module.def("fitted_loss", &Fit::fitted_loss);
  module.def("covariance", [](const Fit& fit) {
    const Index size = std::ssize(fit.estimates());
    std::vector<double> entries(size * size);
    for (Index i = 0; i < size * size; ++i) entries[i] = fit.covariance(i / size, i % size);
    return to_numpy(std::move(entries));
  });
  module.def("load", &load, ReleasesGil());
  module.def("whole_model", [](const Fit& fit) { return to_model(fit, true); }, ReleasesGil());
  module.def("parse_model", [](std::string_view text) { return parse_model(text); }, ReleasesGil());
}

template <class Data>
nb::dict predicted(const Fit& fit, const Data& data, const PredictOptions& options) {
  Predictions found = [&] {
    const nb::gil_scoped_release released;
    return predict(fit, data, options);
  }();
  nb::dict columns;
  columns["fitted"] = to_numpy(std::move(found.fitted));
  columns["std_error"] = to_numpy(std::move(found.std_error));
  columns["mean_lower"] = to_numpy(std::move(found.mean_lower));
  columns["mean_upper"] = to_numpy(std::move(found.mean_upper));
  columns["lower"] = to_numpy(std::move(found.lower));
  columns["upper"] = to_numpy(std::move(found.upper));
  columns["scale"] = to_numpy(std::move(found.scale));
  columns["warnings"] = found.warnings;
  return columns;
}

void bind_predictions(nb::module_& module) {
  nb::class_<PredictOptions> options(module, "PredictOptions");
  options.def(nb::init<>())
      .def_rw("level", &PredictOptions::level)
      .def_rw("allow_new_levels", &PredictOptions::allow_new_levels)
      .def_rw("threads", &PredictOptions::threads);
  def_rows(options, "weights", &PredictOptions::weights);
  def_rows(options, "sigma", &PredictOptions::sigma);

  module.def("predictor_columns", [](const Fit& fit) { return columns_used(fit); });
  module.def("predict", &predicted<Table>);
  module.def("predict", [](const Fit& fit, const InMatrix& x, const PredictOptions& given) {
    return predicted(fit, view(x), given);
  });
  module.def("fitted", [](const Fit& fit, const Table& table) {
    return to_numpy(Interruptible().run([&] { return fit.predict(table); }));
  });
  module.def("fitted", [](const Fit& fit, const InMatrix& x) {
    return to_numpy(Interruptible().run([&] { return fit.predict(view(x)); }));
  });
}

}  // namespace

void bind_fits(nb::module_& module) {
  bind_fit(module);
  bind_predictions(module);
  module.def("fit_arrays",
             [](const InMatrix& x, const InVector& y, const Loss& loss, const Options& given) {
               return interruptibly(given, [&](const Options& options) {
                 return fit(view(x), view(y), loss, options);
               });
             });
  module.def("fit_table", [](const Table& table, std::string_view formula, const Loss& loss,
                             const Options& given) {
    return interruptibly(
        given, [&](const Options& options) { return fit(table, formula, loss, options); });
  });
}

}  // namespace mest::python
