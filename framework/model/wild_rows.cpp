#include "framework/model/wild_rows.hpp"

#include <algorithm>

namespace mest {
namespace {

// In spreads from a column's centre. The first holds only where no long tail leads up to it.
constexpr double wild_beyond_gap = 1e3;
constexpr double always_wild = 1e6;
// A fit through rows that are farther out has too few digits in the coordinates of the others.
constexpr double within_reach = 1e7;

// `norm` is the column's root mean square.
double wild_distance(const Design& design, Index column, double spread, double norm) {
  if (!(spread > 0)) return infinity;
  if (norm < 30 * spread) return always_wild * spread;
  for (Index i = 0; i < design.rows->size; ++i) {
    const double spreads = std::abs(design.value(i, column)) / spread;
    if (spreads > wild_beyond_gap / 10 && spreads <= wild_beyond_gap) return always_wild * spread;
  }
  return wild_beyond_gap * spread;
}

// For each column. Empty if the norms show that no value reaches them.
std::vector<double> wild_distances(const Design& design, std::span<const double> spreads,
                                   const Basis& whole) {
  // A wild row can make columns look alike, and those that were dropped have no norm.
  std::vector<double> norms(design.size(), infinity);
  for (Index k = 0; const Index j : whole.kept)
    norms[j] = whole.norms[k++] / (design.intercept ? whole.norms[0] : 1);
  std::vector<double> distances(design.size());
  bool reached = false;
  for (Index j = 0; j < design.size(); ++j) {
    distances[j] = wild_distance(design, j, spreads[j], norms[j]);
    reached |= norms[j] * std::sqrt(real(design.rows->size)) >= distances[j];
  }
  return reached ? distances : std::vector<double>();
}

}  // namespace

std::optional<Basis> without_wild_rows(const Design& design, Basis whole, BasisUse use) {
  std::vector<double> spreads(design.size());
  for (Index j = 0; j < design.size(); ++j) spreads[j] = design.spread(j);
  const std::vector<double> limits = wild_distances(design, spreads, whole);
  if (limits.empty()) return whole;
  const Index rows = design.rows->size;
  std::vector<Index> tame;
  bool reachable = whole.least_squares.allFinite();
  for (Index i = 0; i < rows; ++i) {
    bool is_tame = true;
    for (Index j = 0; j < design.size(); ++j) {
      const double distance = std::abs(design.value(i, j));
      if (distance <= limits[j]) continue;
      is_tame = false;
      reachable &= distance <= within_reach * spreads[j];
    }
    if (is_tame) tame.push_back(i);
  }
  if (std::ssize(tame) == rows || 2 * std::ssize(tame) <= rows + design.size()) return whole;

  Design trimmed = design;
  trimmed.rows = std::make_shared<RowSet>(design.rows->subset(tame));
  std::optional<Basis> basis = orthonormalise(trimmed, use);
  if (!basis) return basis;
  basis->leaves_out_rows = true;
  if (reachable && basis->kept == whole.kept) {
    basis->through_wild_rows = basis->whitening.triangularView<Eigen::Upper>().solve(
        times(whole.whitening, whole.least_squares));
  }
  return basis;
}

}  // namespace mest
