#include "framework/builtin.hpp"

#include <mest/losses/gaussian.hpp>
#include <mest/losses/huber.hpp>
#include <mest/losses/laplace.hpp>
#include <mest/losses/quantile.hpp>

namespace mest {

std::vector<Loss> builtin_losses() { return {Gaussian{}, Laplace{}, Quantile{}, Huber{}}; }

}  // namespace mest
