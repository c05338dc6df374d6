#include <mest/report.hpp>

#include "experiments/report/tables.hpp"
#include "experiments/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mest::reporting {
namespace {

struct Trace {
  std::vector<double> effort;
  std::vector<double> gaps;
};

// The least gap so far, since a search from several starts would otherwise be a saw blade. A level
// stretch keeps only its ends, and a long descent only a share of its points.
Trace trace_of(const SolverRun& run, double (*effort)(const TracePoint&), double floor) {
  std::vector<double> least;
  for (const TracePoint& point : run.trace) {
    const double gap = std::max(point.gap, floor);
    least.push_back(least.empty() ? gap : std::fmin(gap, least.back()));
  }
  constexpr Index kept = 300;
  const Index size = std::ssize(least);
  Trace trace;
  for (Index i = 0; i < size; ++i) {
    const bool inner = i > 0 && i + 1 < size;
    if (inner && (least[i - 1] == least[i + 1] || (i >= kept && i % (size / kept) != 0))) continue;
    trace.effort.push_back(effort(run.trace[i]));
    trace.gaps.push_back(least[i]);
  }
  return trace;
}

Axis count_axis(std::string label, Range range) {
  return (range.high > 100 ? Axis::asinh : Axis::whole)(std::move(label), range.include(0));
}

Chart gap_chart(const Race& race, double (*effort)(const TracePoint&),
                Axis (*axis)(std::string, Range), std::string label) {
  // Gaps of 0 have no place on a log scale, and those below this are rounding.
  Range objectives{1, 1};
  for (const SolverRun& run : race.runs) {
    if (run.fit.converged()) objectives.include(std::abs(run.fit.objective()));
  }
  const double floor = 4 * epsilon * objectives.high;
  std::vector<Trace> traces;
  Range efforts;
  Range gaps{floor, 10 * floor};
  for (const SolverRun& run : race.runs) {
    const Trace& trace = traces.emplace_back(trace_of(run, effort, floor));
    efforts.include(trace.effort);
    gaps.include(trace.gaps);
  }
  Chart chart(axis(std::move(label), efforts), Axis::logarithmic("Least gap so far", gaps));
  for (Index k = 0; k < std::ssize(traces); ++k) {
    const Fit& fit = race.runs[k].fit;
    const Style style = series_style(k, fit.solver() + (fit.converged() ? "" : " (not converged)"));
    const auto& [x, y] = traces[k];
    chart.line(x, y, style);
    const std::size_t marked = x.size() <= 30 ? x.size() : 1;
    chart.markers(Values(x).last(marked), Values(y).last(marked), style);
  }
  chart.horizontal_rule(floor, "rounding error");
  return chart;
}

void add_traces(Page& page, const Race& race) {
  page.heading("Convergence");
  page.figure(
      "gap-iterations", "Gap against iterations",
      gap_chart(
          race, [](const TracePoint& at) { return real(at.iteration); }, count_axis, "Iterations"),
      "A straight descent is linear convergence, and one that steepens is faster. A level "
      "stretch is spent on other starts, or on steps too small to change the objective.");
  page.figure("gap-time", "Gap against time",
              gap_chart(
                  race, [](const TracePoint& at) { return 1e3 * at.seconds; }, Axis::positive,
                  "Milliseconds"),
              "These times are of one traced run, and those in the table are the best of several.");
  page.figure("gap-passes", "Gap against passes over the rows",
              gap_chart(
                  race, [](const TracePoint& at) { return real(at.passes); }, count_axis, "Passes"),
              "On large data the passes take nearly all the time, and their number is the same on "
              "any machine.");
}

}  // namespace
}  // namespace mest::reporting

mest::Report mest::report(const Race& race) {
  using namespace reporting;
  Page page("Race of solvers", race.runs.empty() ? "No solver ran" : race.runs[0].fit.formula());
  if (!race.runs.empty()) {
    const Fit& first = race.runs[0].fit;
    page.facts({{"Fastest", first.converged() ? first.solver() : "none converged"},
                {"Loss", first.loss().label()},
                {"Data", rows_of(first)}});
    std::vector<Row> rows{
        {"Solver", "Converged", "Milliseconds", "Iterations", "Passes", "Gap", "Distance"}};
    for (const SolverRun& run : race.runs) {
      rows.push_back({run.fit.solver(),
                      run.fit.converged() ? "yes" : "no: " + run.fit.stop_reason(),
                      number(1e3 * run.seconds, 3), std::to_string(run.iterations),
                      std::to_string(run.passes), number(run.gap, 2), number(run.distance, 2)});
    }
    page.heading("Results");
    page.paragraph(
        "All ran from the same start to the same test of convergence. The gap is to the best "
        "objective, and the distance is to its coefficients, in standard errors.");
    page.table(rows, 2);
    add_traces(page, race);
  }
  add_skipped(page, "Solver", race.skipped);
  return std::move(page).finish();
}
