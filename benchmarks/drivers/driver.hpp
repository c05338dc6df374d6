// The C++ side of the protocol in harness/contender.py: arguments, data, timing and output.
#pragma once

#include <Eigen/Core>
#include <nlohmann/json.hpp>

#include <functional>
#include <string>

namespace driver {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Request {
  std::string method;
  Eigen::VectorXd y;
  Eigen::MatrixXd x;  ///< Its first column is all ones.
  double seconds = 0;
  int threads = 0;
  bool row_major = false;
};

/// Announces `software`, then times `fit`. Each new best time is printed with the `answer`.
void time_fit(const std::string& software, double seconds, const std::function<void()>& fit,
              const std::function<nlohmann::json()>& answer);

/// The body of main(): reads the request, serves it, and turns an exception into a message.
int run(int argc, char** argv, void (*serve)(const Request&));

}  // namespace driver
