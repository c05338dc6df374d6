#pragma once

#include <stdexcept>

namespace mest {

/// Bad data, a bad formula or bad options. The message names the cause and the place.
/// A fit that merely fails to converge throws nothing: see Fit::converged().
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mest
