// Boost's rule, driven here because its own driver takes one point and one integrand at a time.
#include "framework/loss/quadrature.hpp"

#include "framework/kernels/block.hpp"
#include "framework/numbers.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace mest {
namespace {

constexpr Index inner_nodes = 21;
constexpr Index nodes = inner_nodes + 2;
constexpr double tolerance = 1e-13;
constexpr std::size_t most_panels = 600;
// u^2 still fits a double at the last. None is at |u| = 1, where many densities have an edge.
constexpr std::array first_edges{-60.0, -30.0, -16.0, -8.0, -4.0, -1.6,  -0.3, 0.8,
                                 1.8,   3.0,   6.0,   14.0, 36.0, 100.0, 340.0};

using Weights = std::array<double, nodes>;

// Gauss-Kronrod on [-1, 1], with the two ends added: a kink between an end and its nearest node is
// invisible to the rule, but makes the end differ from the nodes' polynomial.
struct Rule {
  Weights position{};
  Weights integral{};
  std::array<Weights, 3> errors{};
};

Rule make_rule() {
  using Kronrod = boost::math::quadrature::gauss_kronrod<double, inner_nodes>;
  using Gauss = boost::math::quadrature::gauss<double, inner_nodes / 2>;
  Rule rule;
  for (Index i = 0; i < inner_nodes; ++i) {
    const Index k = (i + 1) / 2;
    rule.position[i] = Kronrod::abscissa()[k] * (i % 2 == 0 ? 1 : -1);
    rule.integral[i] = Kronrod::weights()[k];
    rule.errors[0][i] = rule.integral[i] - (k % 2 == 1 ? Gauss::weights()[k / 2] : 0);
  }
  const double gap = 1 - Kronrod::abscissa().back();
  for (Index side = 0; side < 2; ++side) {
    const double end = rule.position[inner_nodes + side] = side == 0 ? -1 : 1;
    Weights& error = rule.errors[1 + side];
    error[inner_nodes + side] = -gap;
    for (Index i = 0; i < inner_nodes; ++i) {
      error[i] = gap;
      for (Index k = 0; k < inner_nodes; ++k) {
        if (k != i) error[i] *= (end - rule.position[k]) / (rule.position[i] - rule.position[k]);
      }
    }
  }
  return rule;
}

double weighted(const Weights& weights, const Weights& values) {
  return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0);
}

// Relative to exp(-offset), with an offset of its own.
struct Piece {
  Panel panel;
  double offset;
  double error;
  double size;  // Of the integrands that the error is of.
  std::vector<double> integrals;
};

Piece integrate_piece(const BoundLoss& loss, double origin, double sign, double from, double to) {
  static const Rule rule = make_rule();
  const double half = (to - from) / 2;
  const Block memory(1 + loss.outputs());
  std::fill_n(memory[0], kernels::padded(nodes), 0.0);
  Weights density{};
  for (Index i = 0; i < nodes; ++i) {
    density[i] = from + (half * (1 + rule.position[i]));
    memory[0][i] = origin + (sign * std::exp(density[i]));
  }
  const LossBlock block = loss.evaluate(memory[0], nodes, memory[1]);
  for (Index i = 0; i < nodes; ++i) {
    density[i] = std::isnan(block.rho()[i]) ? -infinity : density[i] - block.rho()[i];
  }
  const double offset = -std::ranges::max(density);
  // exp() is slow to underflow.
  for (double& value : density)
    value = value + offset > -700 && offset < infinity ? std::exp(value + offset) : 0;

  Piece piece{{from, to, 1}, offset, 0, 0, {}};
  const auto add = [&](bool controls_error, auto factor) {
    Weights values{};
    for (Index i = 0; i < nodes; ++i) values[i] = density[i] > 0 ? density[i] * factor(i) : 0;
    piece.integrals.push_back(half * weighted(rule.integral, values));
    if (!controls_error) return;
    piece.size += std::abs(piece.integrals.back());
    for (const Weights& error : rule.errors)
      piece.error += half * std::abs(weighted(error, values));
  };
  add(true, [](Index) { return 1.0; });
  const Index shapes = block.shape_order == 2 ? std::ssize(block.shapes) : 0;
  for (Index j = 0; j < shapes; ++j) add(true, [&](Index i) { return block.rho_by(j)[i]; });
  for (Index j = 0; j < shapes; ++j) {
    for (Index k = 0; k <= j; ++k) {
      add(false, [&](Index i) {
        return (block.rho_by(j)[i] * block.rho_by(k)[i]) - block.rho_by(j, k)[i];
      });
    }
  }
  return piece;
}

}  // namespace

double HalfLine::log_mass() const { return std::log(integrals[0]) - offset; }

HalfLine integrate(const BoundLoss& loss, double origin, double sign) {
  std::vector<Piece> pieces;
  for (std::size_t i = 1; i < first_edges.size(); ++i) {
    pieces.push_back(integrate_piece(loss, origin, sign, first_edges[i - 1], first_edges[i]));
  }
  const double far = first_edges.back();
  const double log_far_density = far - loss.at(origin + (sign * std::exp(far))).rho;

  HalfLine line;
  const auto weight = [&](const Piece& piece) {
    return piece.offset - line.offset < 700 ? std::exp(line.offset - piece.offset) : 0;
  };
  while (true) {
    line.offset = std::ranges::min_element(pieces, {}, &Piece::offset)->offset;
    // A tail that still has mass so far out has no finite integral, or none that doubles can hold.
    line.converges = !(log_far_density + line.offset > std::log(tolerance)) &&
                     line.offset > -infinity && log_far_density != infinity;
    double size = 0;
    for (const Piece& piece : pieces) size += weight(piece) > 0 ? weight(piece) * piece.size : 0;
    // exp() turns the rounding of a large rho into a relative error that no refinement removes.
    const double allowed = size * (tolerance + (8 * epsilon * std::abs(line.offset)));
    const std::size_t count = pieces.size();
    for (std::size_t i = 0; i < count && line.converges && count < most_panels; ++i) {
      if (!(weight(pieces[i]) * pieces[i].error > allowed)) continue;
      const Panel panel = pieces[i].panel;
      const double middle = std::midpoint(panel.from, panel.to);
      pieces[i] = integrate_piece(loss, origin, sign, panel.from, middle);
      pieces.push_back(integrate_piece(loss, origin, sign, middle, panel.to));
    }
    if (pieces.size() == count) break;
  }
  line.integrals.resize(pieces.front().integrals.size());
  for (const Piece& piece : pieces) {
    const double share = weight(piece);
    if (!(share > 0)) continue;
    line.panels.push_back({piece.panel.from, piece.panel.to, share});
    for (std::size_t k = 0; k < line.integrals.size(); ++k) {
      line.integrals[k] += share * piece.integrals[k];
    }
  }
  return line;
}

}  // namespace mest
