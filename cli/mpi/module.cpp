// MPI's default handler ends every rank on an error, so no status needs checking here.
#include "module.hpp"

#include <mpi.h>

#include <numeric>

namespace {

std::vector<std::string> exchange(const std::string& message) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int length = static_cast<int>(message.size());
  std::vector<int> lengths(ranks);
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(ranks);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(starts.back() + lengths.back(), '\0');
  MPI_Allgatherv(message.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                 MPI_BYTE, MPI_COMM_WORLD);
  std::vector<std::string> messages(ranks);
  for (int rank = 0; rank < ranks; ++rank) messages[rank] = all.substr(starts[rank], lengths[rank]);
  return messages;
}

}  // namespace

void mest_mpi_join(mest::Cluster* cluster) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &cluster->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &cluster->size);
  cluster->exchange = exchange;
}

void mest_mpi_leave() { MPI_Finalize(); }
