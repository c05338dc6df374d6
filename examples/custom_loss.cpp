// A loss of your own is its formula. mest supplies the derivatives, the scale and the solver.
#include <mest/mest.hpp>

#include <array>
#include <iostream>

struct PseudoHuber {
  static constexpr auto name = "pseudo_huber";
  static constexpr mest::Traits traits{.convex = true, .symmetric = true, .robust = true};
  static constexpr std::array shapes{mest::Shape{.name = "k", .start = 1.287, .above = 0}};

  template <class T>
  T operator()(const T& u, const T& k) const {
    return k * (sqrt(k * k + u * u) - k);
  }
};

int main() {
  const mest::Table plant = mest::read_csv("examples/data/stackloss.csv");
  const mest::Fit fit = mest::fit(plant, "stack_loss ~ .", PseudoHuber{});
  std::cout << summary(fit) << "\nDays with less than 60% of full weight:";
  const std::vector<double> weights = fit.weights();
  for (std::size_t day = 0; day < weights.size(); ++day) {
    if (weights[day] < 0.6) std::cout << ' ' << day + 1;
  }
  std::cout << '\n';
  return fit.converged() ? 0 : 1;
}
