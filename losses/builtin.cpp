#include "framework/builtin.hpp"

#include <mest/losses/all.hpp>

namespace mest {

std::vector<Loss> builtin_losses() {
  return {Gaussian{}, Laplace{},           Quantile{},   StudentT{},           Cauchy{}, Logistic{},
          Gumbel{},   GeneralizedNormal{}, SkewNormal{}, ContaminatedNormal{}, Huber{},  Tukey{},
          Welsch{},   GemanMcClure{}};
}

}  // namespace mest
