// A plug-in is a shared library, linked to mest::mest, with one block like this:
//
//     MEST_PLUGIN {
//       mest::register_loss(MyNoise{});
//       mest::register_solver(std::make_shared<MySolver>());
//     }
#pragma once

#include <mest/registry.hpp>
#include <mest/version.hpp>

#include <filesystem>

#define MEST_PLUGIN                                                             \
  extern "C" [[gnu::visibility("default")]] const char* mest_plugin_version() { \
    return mest::version;                                                       \
  }                                                                             \
  extern "C" [[gnu::visibility("default")]] void mest_plugin_register()

namespace mest {

/// Runs the plug-in's code, and keeps it loaded. Throws InputError if the file is no plug-in, was
/// built for another version, or registers a name that is taken.
void load_plugin(const std::filesystem::path& path);

}  // namespace mest
