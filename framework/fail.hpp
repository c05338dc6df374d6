#pragma once

#include <mest/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace mest {

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace mest
