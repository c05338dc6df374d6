// Long work reports how far it has come, and can be stopped:
//
//     options.on_progress = [&](const mest::Progress&) { if (cancelled) throw Cancelled(); };
#pragma once

#include <mest/views.hpp>

#include <functional>
#include <string_view>

namespace mest {

struct Progress {
  std::string_view task;  ///< What is being counted, such as "bootstrap replicates".
  Index done = 0;
  Index total = 0;  ///< 0 where it cannot be known.
};

/// It is called often, and from several threads at once. What it throws reaches the caller.
using OnProgress = std::function<void(const Progress&)>;

}  // namespace mest
