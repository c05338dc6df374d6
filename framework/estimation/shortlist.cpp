#include "framework/estimation/shortlist.hpp"

#include <algorithm>
#include <utility>

namespace mest {
namespace {

constexpr double rival_reach = 1.2;  // Of the best scale.

}  // namespace

void keep_best(std::vector<Start>& candidates, std::size_t count) {
  std::ranges::stable_sort(candidates, {}, &Start::scale);
  const auto repeats = std::ranges::unique(candidates, [](const Start& a, const Start& b) {
    return (a.x - b.x).norm() <= 0.02 * a.scale;
  });
  candidates.erase(repeats.begin(), repeats.end());
  if (candidates.size() > count) candidates.resize(count);
}

double Shortlist::to_beat() const {
  if (best_.size() < length_) return infinity;
  const double for_rival = std::min(rival_.scale, rival_reach * best_.front().scale);
  return std::max(best_.back().scale, with_rival_ ? for_rival : 0);
}

void Shortlist::add(Start candidate) {
  if (with_rival_ && !best_.empty()) {
    const bool leads = candidate.scale < best_.front().scale;
    const Start& first = leads ? candidate : best_.front();
    const Start& second = leads ? best_.front() : candidate;
    const auto is_apart = [&](const Start& other) {
      return other.scale < infinity && (other.x - first.x).norm() > first.scale;
    };
    if (leads && !is_apart(rival_)) rival_.scale = infinity;
    if (second.scale < rival_.scale && is_apart(second)) rival_ = second;
  }
  best_.push_back(std::move(candidate));
  keep_best(best_, length_);
}

std::optional<Start> Shortlist::rival(double scale) const {
  return rival_.scale < rival_reach * scale ? std::optional(rival_) : std::nullopt;
}

}  // namespace mest
