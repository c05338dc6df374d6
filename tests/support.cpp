#include "tests/support.hpp"

namespace mest::test {

MatrixXd Sample::design() const {
  MatrixXd whole = MatrixXd::Ones(x.rows(), x.cols() + 1);
  whole.rightCols(x.cols()) = x;
  return whole;
}

Table Sample::table() const {
  Table made;
  made.add("y", {y.begin(), y.end()});
  for (Index j = 0; j < x.cols(); ++j) {
    made.add("x" + std::to_string(j + 1), {x.col(j).begin(), x.col(j).end()});
  }
  return made;
}

Sample make_sample(Index rows, Index columns, std::uint64_t seed) {
  return make_sample(rows, columns, seed, Loss(StudentT{}).with("df", 3));
}

Sample make_sample(Index rows, Index columns, std::uint64_t seed, const Loss& noise) {
  std::mt19937_64 random(seed);
  std::normal_distribution normal;
  Sample sample{MatrixXd(rows, columns), {}, random_vector(columns + 1, 0.5, 3, random())};
  for (Index i = 0; i < rows; ++i) {
    double value = 0;
    for (Index j = 0; j < columns; ++j) {
      value = (0.6 * value) + (0.8 * normal(random));
      sample.x(i, j) = j == 0 ? std::exp(value) : value;
    }
  }
  sample.y = sample.design() * sample.truth + vector_of(Distribution(noise).sample(rows, random()));
  return sample;
}

VectorXd vector_of(std::span<const double> values) {
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

VectorXd random_vector(Index size, double low, double high, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  VectorXd values(size);
  for (double& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

double difference(const VectorXd& actual, const VectorXd& expected) {
  if (actual.size() != expected.size() || actual.hasNaN() || expected.hasNaN()) return HUGE_VAL;
  return (actual - expected).cwiseAbs().maxCoeff() / expected.cwiseAbs().maxCoeff();
}

Scratch::Scratch()
    : folder_(std::filesystem::temp_directory_path() /
              ("mest-test-" + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(folder_);
}

boost::test_tools::predicate_result has_part(const std::string& text, std::string_view part) {
  boost::test_tools::predicate_result result(text.contains(part));
  result.message() << "got: " << text;
  return result;
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::vector<std::string> solvers_for(const Loss& loss, bool nonlinear) {
  const Traits& traits = loss.traits();
  const bool joint = !traits.robust && !traits.quadratic && !traits.piecewise_linear;
  std::vector<std::string> names;
  for (const Solver* solver : registered_solvers()) {
    if (!solver->refusal({traits, joint, nonlinear})) names.push_back(solver->name());
  }
  return names;
}

std::vector<Loss> every_loss() {
  std::vector<Loss> losses = registered_losses();
  losses.push_back(find_loss("quantile(tau=0.07)"));
  losses.push_back(find_loss("generalized_normal(beta=1.2)"));
  losses.push_back(read_loss("examples/barron.toml"));
  return losses;
}

}  // namespace mest::test
