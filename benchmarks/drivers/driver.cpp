#include "driver.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <vector>

namespace driver {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double batch_seconds = 0.005;
constexpr int wanted_batches = 3;
constexpr double longest_overrun = 6;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void print_line(const nlohmann::json& message) {
  fmt::print("{}\n", message.dump());
  std::fflush(stdout);
}

std::streamsize bytes(Eigen::Index doubles) {
  return doubles * static_cast<std::streamsize>(sizeof(double));
}

Request read_request(const std::vector<std::string>& arguments) {
  if (arguments.size() != 7 || (arguments[6] != "row" && arguments[6] != "column")) {
    throw std::invalid_argument("expected LOSS FILE ROWS COLUMNS SECONDS THREADS row|column");
  }
  const std::string& path = arguments[1];
  const Eigen::Index rows = std::stol(arguments[2]);
  const Eigen::Index columns = std::stol(arguments[3]);
  const auto file_size = static_cast<std::streamsize>(std::filesystem::file_size(path));
  if (rows < 1 || columns < 1 || file_size != bytes(rows * (columns + 1))) {
    throw std::invalid_argument(
        fmt::format("{} does not hold y and {} columns of {} doubles", path, columns, rows));
  }

  Request request{.method = arguments[0],
                  .y = Eigen::VectorXd(rows),
                  .x = Eigen::MatrixXd(rows, columns),
                  .seconds = std::stod(arguments[4]),
                  .threads = std::stoi(arguments[5]),
                  .row_major = arguments[6] == "row"};
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(request.y.data()), bytes(request.y.size()));
  file.read(reinterpret_cast<char*>(request.x.data()), bytes(request.x.size()));
  if (!file) throw std::runtime_error(fmt::format("cannot read {}", path));
  return request;
}

}  // namespace

void time_fit(const std::string& software, double seconds, const std::function<void()>& fit,
              const std::function<nlohmann::json()>& answer) {
  print_line({{"software", software}});
  const auto start = Clock::now();
  double best = std::numeric_limits<double>::infinity();
  int repeats = 1;
  for (int batches = 1;; ++batches) {
    const auto batch_start = Clock::now();
    for (int i = 0; i < repeats; ++i) fit();
    const double each = seconds_since(batch_start) / repeats;
    if (each < best) {
      best = each;
      repeats = static_cast<int>(std::ceil(batch_seconds / best));
      auto message = answer();
      message["seconds"] = best;
      print_line(message);
    }
    const double allowed = batches < wanted_batches ? longest_overrun * seconds : seconds;
    if (seconds_since(start) >= allowed) return;
  }
}

int run(int argc, char** argv, void (*serve)(const Request&)) {
  try {
    serve(read_request({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", std::filesystem::path(argv[0]).filename().string(),
               error.what());
    return 1;
  }
}

}  // namespace driver
