// Times mest from data in memory to estimates and standard errors.
#include "driver.hpp"

#include <mest/fit.hpp>
#include <mest/registry.hpp>
#include <mest/version.hpp>

#include <fmt/format.h>

#include <optional>
#include <span>
#include <vector>

namespace {

nlohmann::json describe(const mest::Fit& fit, std::span<const double> std_errors) {
  auto shapes = nlohmann::json::object();
  for (const auto& shape : fit.shapes()) shapes[shape.name] = shape.estimate;
  return {{"estimates", fit.estimates()},
          {"std_errors", std_errors},
          {"scale", fit.scale()},
          {"shapes", shapes},
          {"objective", fit.objective()},
          {"converged", fit.converged()},
          {"stop_reason", fit.stop_reason()},
          {"solver", fit.solver()},
          {"passes", fit.passes()},
          {"iterations", fit.iterations()}};
}

void time_mest(mest::MatrixView x, const driver::Request& request) {
  const mest::Loss loss = mest::find_loss(request.method);
  const mest::Options options{.threads = request.threads};
  std::optional<mest::Fit> fit;
  std::span<const double> std_errors;
  driver::time_fit(
      fmt::format("mest {}", mest::version), request.seconds,
      [&] {
        fit = mest::fit(x, request.y, loss, options);
        std_errors = fit->std_errors();
      },
      [&] { return describe(*fit, std_errors); });
}

void serve(const driver::Request& request) {
  // mest adds its own intercept.
  const auto regressors = request.x.rightCols(request.x.cols() - 1);
  if (request.row_major) {
    const driver::RowMajorMatrix by_row = regressors;
    time_mest(by_row, request);
  } else {
    time_mest(regressors, request);
  }
}

}  // namespace

int main(int argc, char** argv) { return driver::run(argc, argv, serve); }
