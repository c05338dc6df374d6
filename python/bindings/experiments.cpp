// Comparisons, races, studies and reports.
#include "bindings.hpp"
#include "interruptible.hpp"

#include <mest/compare.hpp>
#include <mest/report.hpp>
#include <mest/simulate.hpp>

#include <nanobind/stl/function.h>

namespace mest::python {
namespace {

using ReleasesGil = nb::call_guard<nb::gil_scoped_release>;

template <class Result>
nb::class_<Result> result_class(nb::module_& module, const char* name) {
  nb::class_<Result> bound(module, name);
  bound.def("summary", [](const Result& self) { return summary(self); })
      .def("to_json", [](const Result& self) { return to_json(self); })
      .def("report", [](const Result& self) { return report(self); }, ReleasesGil());
  return bound;
}

void bind_reports(nb::module_& module) {
  nb::class_<Plot>(module, "Plot").def_ro("name", &Plot::name).def_ro("svg", &Plot::svg);
  nb::class_<Report>(module, "Report")
      .def_ro("html", &Report::html)
      .def_ro("plots", &Report::plots);
  module.def(
      "report", [](const Fit& fit, const Table& table) { return report(fit, table); },
      ReleasesGil());
  module.def("report", [](const Fit& fit, const InMatrix& x, const InVector& y) {
    return Interruptible().run([&] { return report(fit, view(x), view(y)); });
  });
}

void bind_comparisons(nb::module_& module) {
  nb::class_<Skipped>(module, "Skipped")
      .def_ro("name", &Skipped::name)
      .def_ro("reason", &Skipped::reason);
  nb::class_<HeldOut>(module, "HeldOut")
      .def_ro("log_likelihood", &HeldOut::log_likelihood)
      .def_ro("root_mean_squared_error", &HeldOut::root_mean_squared_error)
      .def_ro("mean_absolute_error", &HeldOut::mean_absolute_error);
  nb::class_<RankedFit>(module, "RankedFit")
      .def_ro("fit", &RankedFit::fit)
      .def_prop_ro("label", [](const RankedFit& self) { return self.fit.loss().label(); })
      .def_ro("delta_aic", &RankedFit::delta_aic)
      .def_ro("akaike_weight", &RankedFit::akaike_weight)
      .def_ro("held_out", &RankedFit::held_out);
  result_class<Comparison>(module, "Comparison")
      .def_ro("fits", &Comparison::fits)
      .def_ro("skipped", &Comparison::skipped)
      .def_ro("folds", &Comparison::folds)
      .def_ro("warnings", &Comparison::warnings);
  module.def("compare", [](const Table& table, std::string_view formula,
                           const std::vector<Loss>& losses, const Options& given, int folds) {
    return interruptibly(given, [&](const Options& options) {
      return compare(table, formula, losses, options, folds);
    });
  });
}

void bind_races(nb::module_& module) {
  nb::class_<TracePoint>(module, "TracePoint")
      .def_ro("iteration", &TracePoint::iteration)
      .def_ro("passes", &TracePoint::passes)
      .def_ro("seconds", &TracePoint::seconds)
      .def_ro("objective", &TracePoint::objective)
      .def_ro("gap", &TracePoint::gap);
  nb::class_<SolverRun>(module, "SolverRun")
      .def_ro("fit", &SolverRun::fit)
      .def_ro("seconds", &SolverRun::seconds)
      .def_ro("iterations", &SolverRun::iterations)
      .def_ro("passes", &SolverRun::passes)
      .def_ro("gap", &SolverRun::gap)
      .def_ro("distance", &SolverRun::distance)
      .def_ro("trace", &SolverRun::trace);
  result_class<Race>(module, "Race").def_ro("runs", &Race::runs).def_ro("skipped", &Race::skipped);
  module.def("race", [](const Table& table, std::string_view formula, const Loss& loss,
                        const Options& given, const std::vector<std::string>& solvers) {
    return interruptibly(given, [&](const Options& options) {
      return race(table, formula, loss, options, solvers);
    });
  });
}

void bind_study(nb::module_& module) {
  using Kind = Contamination::Kind;
  nb::enum_<StudyDesign::Law>(module, "Law")
      .value("normal", StudyDesign::Law::normal)
      .value("uniform", StudyDesign::Law::uniform);
  nb::enum_<Kind>(module, "Kind")
      .value("none", Kind::none)
      .value("outliers", Kind::outliers)
      .value("leverage", Kind::leverage)
      .value("uneven", Kind::uneven);
  nb::class_<StudyDesign>(module, "StudyDesign")
      .def(nb::init<>())
      .def_rw("law", &StudyDesign::law)
      .def_rw("correlation", &StudyDesign::correlation)
      .def_rw("intercept", &StudyDesign::intercept)
      .def_rw("fixed", &StudyDesign::fixed);
  nb::class_<Contamination>(module, "Contamination")
      .def(nb::init<>())
      .def_rw("kind", &Contamination::kind)
      .def_rw("share", &Contamination::share)
      .def_rw("size", &Contamination::size);
  nb::class_<StudyEstimator>(module, "StudyEstimator")
      .def(nb::init<Loss>())
      .def_rw("name", &StudyEstimator::name)
      .def_rw("true_weights", &StudyEstimator::true_weights)
      .def_rw("scale_model", &StudyEstimator::scale_model)
      .def_rw("covariance", &StudyEstimator::covariance)
      .def_rw("solver", &StudyEstimator::solver);
  nb::class_<Study>(module, "Study")
      .def(nb::init<>())
      .def_rw("title", &Study::title)
      .def_rw("sizes", &Study::sizes)
      .def_rw("design", &Study::design)
      .def_rw("coefficients", &Study::coefficients)
      .def_rw("scale", &Study::scale)
      .def_rw("noise", &Study::noise)
      .def_rw("contamination", &Study::contamination)
      .def_rw("estimators", &Study::estimators)
      .def_rw("replications", &Study::replications)
      .def_rw("level", &Study::level)
      .def_rw("seed", &Study::seed);
  module.def("read_study", &read_study);
}

StudyResult run_study(const Study& study, int threads,
                      const std::optional<std::filesystem::path>& checkpoint,
                      const std::function<void(Index, Index)>& progress) {
  Interruptible call;
  SimulateOptions options{.threads = threads, .checkpoint = checkpoint.value_or("")};
  options.on_progress = [&](Index done, Index total) {
    call.poll();
    progress(done, total);
  };
  return call.run([&] { return simulate(study, options); });
}

void bind_simulation(nb::module_& module) {
  nb::class_<CoefficientFigures>(module, "CoefficientFigures")
      .def_ro("name", &CoefficientFigures::name)
      .def_ro("truth", &CoefficientFigures::truth)
      .def_ro("bias", &CoefficientFigures::bias)
      .def_ro("rmse", &CoefficientFigures::rmse)
      .def_ro("efficiency", &CoefficientFigures::efficiency)
      .def_ro("coverage", &CoefficientFigures::coverage)
      .def_ro("width", &CoefficientFigures::width);
  nb::class_<StudyCell>(module, "StudyCell")
      .def_ro("size", &StudyCell::size)
      .def_ro("noise", &StudyCell::noise)
      .def_ro("contamination", &StudyCell::contamination)
      .def_ro("estimator", &StudyCell::estimator)
      .def_ro("failures", &StudyCell::failures)
      .def_ro("first_failure", &StudyCell::first_failure)
      .def_ro("seconds", &StudyCell::seconds)
      .def_ro("coefficients", &StudyCell::coefficients);
  result_class<StudyResult>(module, "StudyResult").def_ro("cells", &StudyResult::cells);
  module.def("simulate", &run_study, nb::arg("study"), nb::arg("threads"),
             nb::arg("checkpoint").none(), nb::arg("progress"));
}

}  // namespace

void bind_experiments(nb::module_& module) {
  nb::class_<Figure>(module, "Figure")
      .def_ro("value", &Figure::value)
      .def_ro("error", &Figure::error);
  bind_reports(module);
  bind_comparisons(module);
  bind_races(module);
  bind_study(module);
  bind_simulation(module);
}

}  // namespace mest::python
