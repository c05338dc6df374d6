#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mest {

/// Bad data, a bad formula or bad options. The message names the cause and the place.
/// A fit that merely fails to converge throws nothing: see Fit::converged().
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// " Did you mean `NAME`?" if the word looks like a slip for a known name, and otherwise "".
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace mest
