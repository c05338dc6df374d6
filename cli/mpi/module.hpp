// What the program finds in libmest_mpi.so, the only part of mest that links MPI.
#pragma once

#include <mest/simulate.hpp>

extern "C" {
/// Starts MPI, and describes its world.
void mest_mpi_join(mest::Cluster* cluster);
void mest_mpi_leave();
}
