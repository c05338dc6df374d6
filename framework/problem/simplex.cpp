// A vertex fits as many rows exactly as there are coefficients: the basis. Each pivot releases the
// row with the steepest edge and follows that edge through as many kinks as still descend, as
// Barrodale and Roberts (1973) do. The first basis is of the coefficients' own axes, which cost
// nothing to leave, unless the start is itself a vertex.
#include "framework/problem/simplex.hpp"

#include "framework/kernels/parallel.hpp"
#include "framework/random.hpp"

#include <Eigen/LU>

#include <algorithm>
#include <utility>

namespace mest {
namespace {

constexpr Index axis = -1;
// From this many coefficients, an inverse is cheaper than the pivots that it saves.
constexpr Index many_coefficients = 16;

class Simplex {
 public:
  explicit Simplex(const LinearProgramme& programme);

  bool minimise();
  [[nodiscard]] Vertex vertex() const;

 private:
  struct Edge {
    Index leaving;
    double sign;
    double slope;
    double tolerance;
  };
  struct Kink {
    double distance;
    Index row;
    bool operator<(const Kink& other) const { return distance > other.distance; }
  };

  void adopt_vertex();
  [[nodiscard]] std::optional<Edge> steepest_edge() const;
  std::optional<Kink> follow(const Edge& edge);
  void pivot(const Edge& edge, Kink entering);
  void update_edges(Index first, Index count, Index pivot, const Vector& entering);
  void set_slope(Index row, double slope);
  [[nodiscard]] Vector row(Index i) const;
  [[nodiscard]] Vector edge_multipliers(const Vector& imbalance) const;

  const kernels::Table& kernel_ = kernels::active();
  const LinearProgramme& programme_;
  Index size_;
  Index padded_;
  kernels::Columns columns_;
  Vector u_;
  Vector slopes_;  // 0 for the rows of the basis.
  Vector row_norms_;
  Vector imbalance_;  // a' slopes + outside, padded like the edges.
  std::vector<Index> basis_;
  std::vector<bool> stuck_;  // Axes along which nothing changes.
  Matrix edges_;             // The inverse of the basis: column j moves only its row j.
  Vector edge_norms_;
  Vector pulls_;  // Of the imbalance along each edge.
  Vector rates_;
  std::vector<Kink> kinks_;
  std::vector<Index> ahead_;  // The rows whose kinks lie along the edge.
  double last_move_ = 0;      // Of the residuals, in root mean square.
};

Simplex::Simplex(const LinearProgramme& programme)
    : programme_(programme),
      size_(programme.outside.size()),
      padded_(kernels::padded(size_)),
      columns_(columns_of(programme.rows, size_)),
      u_(programme.rows.col(size_)),
      slopes_(Vector::Zero(u_.size())),
      row_norms_(Vector::Zero(u_.size())),
      imbalance_(Vector::Zero(padded_)),
      basis_(size_, axis),
      stuck_(size_),
      edges_(Matrix::Identity(padded_, size_)),
      edge_norms_(Vector::Ones(size_)),
      rates_(u_.size()),
      kinks_(u_.size() + 1),
      ahead_(u_.size() + 1) {
  for (Index i = 0; i < programme.count; ++i) u_[i] += programme.jitter * (uniform(0, i) - 0.5);
  if (size_ >= many_coefficients && programme.count > size_) adopt_vertex();
  for (Index i = 0; i < programme.count; ++i)
    slopes_[i] = u_[i] > 0 ? programme.high : programme.low;
  for (const Index i : basis_) {
    if (i != axis) u_[i] = slopes_[i] = 0;
  }
  for (Index j = 0; j < size_; ++j) row_norms_ += programme.rows.col(j).cwiseAbs2();
  row_norms_ = row_norms_.cwiseSqrt();
  imbalance_.head(size_) = programme.outside;
  kernel_.project(columns_, slopes_.data(), u_.size(), imbalance_.data());
  pulls_ = edge_multipliers(imbalance_);
}

// Takes as the basis the rows that are already on the fit, if they are just enough to make one.
void Simplex::adopt_vertex() {
  std::vector<Index> rows;
  for (Index i = 0; i < programme_.count; ++i) {
    if (std::abs(u_[i]) <= 100 * programme_.jitter) rows.push_back(i);
  }
  if (std::ssize(rows) != size_) return;
  const Eigen::PartialPivLU<Matrix> factors(programme_.rows(rows, Eigen::seqN(0, size_)));
  const Matrix inverse = factors.inverse();
  if (!inverse.allFinite() || !(factors.rcond() > 1e-8)) return;
  edges_.topRows(size_) = inverse;
  edge_norms_ = edges_.colwise().norm();
  const Vector back = -times(edges_, entries_at(span_of(u_), rows));
  kernel_.combine(columns_, back.data(), u_.data(), u_.size(), u_.data());
  basis_ = std::move(rows);
}

Vector Simplex::row(Index i) const {
  Vector values = Vector::Zero(padded_);
  values.head(size_) = programme_.rows.row(i).head(size_);
  return values;
}

Vector Simplex::edge_multipliers(const Vector& imbalance) const {
  Vector products = Vector::Zero(size_);
  kernel_.project(columns_of(edges_, size_), imbalance.data(), padded_, products.data());
  return products;
}

void Simplex::set_slope(Index row, double slope) {
  imbalance_.head(size_) +=
      (slope - slopes_[row]) * programme_.rows.row(row).head(size_).transpose();
  slopes_[row] = slope;
}

// The columns are orthonormal, so an edge's length is how far it moves all the residuals.
std::optional<Simplex::Edge> Simplex::steepest_edge() const {
  const double jump = programme_.high - programme_.low;
  const double noise = 64 * epsilon * (imbalance_.norm() + (jump * real(programme_.count)));
  std::optional<Edge> best;
  std::pair<bool, double> best_rank{false, 0};
  for (Index j = 0; j < size_; ++j) {
    const bool is_axis = basis_[j] == axis;
    const double sign = pulls_[j] > 0 ? 1 : -1;
    const double cost = sign > 0 ? -programme_.low : programme_.high;
    const double slope = (is_axis ? 0 : cost) - std::abs(pulls_[j]);
    const double tolerance = (1e-11 * jump) + (noise * edge_norms_[j]);
    const std::pair rank{is_axis && !stuck_[j], -slope / edge_norms_[j]};
    if ((rank.first || slope < -tolerance) && rank > best_rank) {
      best = Edge{j, sign, slope, tolerance};
      best_rank = rank;
    }
  }
  return best;
}

// Finds the kink at which the edge stops descending, and flips the rows that it passes.
std::optional<Simplex::Kink> Simplex::follow(const Edge& edge) {
  const Vector direction = edge.sign * edges_.col(edge.leaving);
  const auto rates = [&](Index first, Index last, double* /*sums*/) {
    kernel_.combine({columns_.data + first, size_, columns_.stride}, direction.data(), nullptr,
                    last - first, &rates_[first]);
  };
  sum_over_rows(u_.size(), size_, {}, std::cref(rates));
  const double least_rate = 1e-10 * edge_norms_[edge.leaving];
  Index count = 0;
  for (Index i = 0; i < programme_.count; ++i) {
    ahead_[count] = i;
    count += static_cast<int>(slopes_[i] * rates_[i] > 0) &
             static_cast<int>(std::abs(rates_[i]) > least_rate * row_norms_[i]);
  }
  // Most edges end after a few kinks, so only those within reach are put in order.
  double slope = edge.slope;
  for (double reach = 2 * last_move_ / edge_norms_[edge.leaving]; count > 0; reach *= 4) {
    if (!(reach > 0) || count < 8) reach = infinity;
    auto end = kinks_.begin();
    const Index waiting = std::exchange(count, 0);
    for (Index k = 0; k < waiting; ++k) {
      const Index i = ahead_[k];
      const double distance = u_[i] / rates_[i];
      const bool beyond = distance > reach;
      *end = {distance, i};
      end += static_cast<int>(!beyond);
      ahead_[count] = i;
      count += static_cast<int>(beyond);
    }
    if (end == kinks_.begin()) reach *= 16;
    std::make_heap(kinks_.begin(), end);
    for (; end != kinks_.begin(); --end) {
      std::pop_heap(kinks_.begin(), end);
      const auto [distance, row] = *(end - 1);
      slope += (programme_.high - programme_.low) * std::abs(rates_[row]);
      if (slope >= -edge.tolerance) return Kink{std::max(distance, 0.0), row};
      set_slope(row, slopes_[row] > 0 ? programme_.low : programme_.high);
    }
  }
  return std::nullopt;
}

void Simplex::pivot(const Edge& edge, Kink entering) {
  const Index j = edge.leaving;
  last_move_ = std::max(entering.distance * edge_norms_[j], last_move_ / 4);
  u_ -= entering.distance * rates_;
  u_[entering.row] = 0;
  if (basis_[j] != axis) set_slope(basis_[j], edge.sign > 0 ? programme_.low : programme_.high);
  set_slope(entering.row, 0);
  basis_[j] = entering.row;

  const Vector values = row(entering.row);
  edges_.col(j) /= kernel_.dot(&edges_(0, j), values.data(), padded_);
  // So many edges stay in cache through the four uses that are made of them.
  const Index group = size_ < 200 ? size_ : 32;
  const auto update = [&](Index job) {
    update_edges(job * group, std::min(group, size_ - (job * group)), j, values);
  };
  for_each_job((size_ + group - 1) / group, std::cref(update));
}

// Leaves each edge but the pivot's with no effect on the entering row.
void Simplex::update_edges(Index first, Index count, Index pivot, const Vector& entering) {
  const kernels::Columns edges = columns_of(edges_, size_).part(first, count);
  auto products = pulls_.segment(first, count);
  products.setZero();
  kernel_.project(edges, entering.data(), padded_, products.data());
  for (Index k = first; k < first + count; ++k) {
    double* column = &edges_(0, k);
    const double share = -products[k - first];
    if (k != pivot) kernel_.combine({&edges_(0, pivot), 1}, &share, column, padded_, column);
    edge_norms_[k] = std::sqrt(kernel_.dot(column, column, padded_));
  }
  products.setZero();
  kernel_.project(edges, imbalance_.data(), padded_, products.data());
}

bool Simplex::minimise() {
  const Index most_pivots = 1000 + (200 * size_);
  for (Index pivots = 0; pivots < most_pivots; ++pivots) {
    const std::optional<Edge> edge = steepest_edge();
    if (!edge) return true;
    if (const std::optional<Kink> entering = follow(*edge)) {
      pivot(*edge, *entering);
    } else if (edge->slope >= -edge->tolerance) {
      stuck_[edge->leaving] = true;
      pulls_ = edge_multipliers(imbalance_);
    } else {
      return false;
    }
  }
  return false;
}

// From the unperturbed data. Refinement removes the error that the edges gathered in pivoting.
Vertex Simplex::vertex() const {
  Vertex vertex{Vector::Zero(padded_), slopes_};
  for (int round = 0; round < 3; ++round) {
    Vector imbalance = Vector::Zero(padded_);
    imbalance.head(size_) = programme_.outside;
    kernel_.project(columns_, vertex.slopes.data(), u_.size(), imbalance.data());
    const Vector pull = edge_multipliers(imbalance);
    Vector misses = Vector::Zero(size_);
    for (Index j = 0; j < size_; ++j) {
      if (basis_[j] == axis) continue;
      vertex.slopes[basis_[j]] -= pull[j];
      const auto values = programme_.rows.row(basis_[j]);
      misses[j] = values[size_] - values.head(size_).dot(vertex.step.head(size_));
    }
    vertex.step += times(edges_, misses);
  }
  vertex.step.conservativeResize(size_);
  return vertex;
}

}  // namespace

std::optional<Vertex> find_optimal_vertex(const LinearProgramme& programme) {
  Simplex simplex(programme);
  if (!simplex.minimise()) return std::nullopt;
  return simplex.vertex();
}

}  // namespace mest
