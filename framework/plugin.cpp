#include <mest/plugin.hpp>

#include "framework/fail.hpp"

#include <dlfcn.h>

#include <mutex>
#include <set>
#include <string_view>

namespace mest {

void load_plugin(const std::filesystem::path& path) {
  // Given a bare name, dlopen would search the system's libraries. Binding is lazy so that a
  // plug-in for another version gets as far as saying which.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    fail("{} cannot be loaded as a plug-in for mest {}: {}", path.string(), version, dlerror());
  }
  auto* built_for = reinterpret_cast<const char* (*)()>(dlsym(library, "mest_plugin_version"));
  auto* register_all = reinterpret_cast<void (*)()>(dlsym(library, "mest_plugin_register"));
  if (built_for == nullptr || register_all == nullptr) {
    fail("{} is not a mest plug-in: it has no MEST_PLUGIN block", path.string());
  }
  if (std::string_view(built_for()) != version) {
    fail("the plug-in {} was built for mest version {}, and this is {}. Build it again.",
         path.string(), built_for(), version);
  }
  static std::mutex mutex;
  static std::set<void*> registered;
  const std::scoped_lock lock(mutex);
  if (registered.contains(library)) return;
  try {
    register_all();
    registered.insert(library);
  } catch (const InputError& error) {
    fail("the plug-in {}: {}", path.string(), error.what());
  }
}

}  // namespace mest
