#pragma once

#include <mest/simulate.hpp>

namespace mest::cli {

/// The ranks that mpirun started, or this process alone.
class Ranks {
 public:
  /// Throws InputError under mpirun if mest was built without MPI.
  Ranks();

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  /// After the last exchange. A rank that ends without it makes mpirun end the others.
  void leave() const;

 private:
  Cluster cluster_;
  void* module_ = nullptr;
};

}  // namespace mest::cli
