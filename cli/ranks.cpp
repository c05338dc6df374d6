#include "ranks.hpp"

#include "mpi/module.hpp"

#include <mest/error.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

namespace mest::cli {

Ranks::Ranks() {
  // Open MPI's launcher sets the first, and MPICH's the second. Slurm's sets either.
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) return;
  // Global, since MPI's own plug-ins look for its symbols.
  module_ = dlopen("libmest_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module_ == nullptr) {
    throw InputError(fmt::format(
        "this mest cannot run under mpirun ({}). Install MPI (Debian's libopenmpi-dev), and "
        "configure and build mest again.",
        dlerror()));
  }
  reinterpret_cast<decltype(&mest_mpi_join)>(dlsym(module_, "mest_mpi_join"))(&cluster_);
}

void Ranks::leave() const {
  if (module_ == nullptr) return;
  reinterpret_cast<decltype(&mest_mpi_leave)>(dlsym(module_, "mest_mpi_leave"))();
}

}  // namespace mest::cli
