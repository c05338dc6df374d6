#pragma once

#include "framework/model/basis_model.hpp"
#include "framework/problem/objective.hpp"

namespace mest {

/// A sample says little of a coefficient that rests on few rows, and a redescending loss cannot
/// recover one that starts far off. So each such coefficient is moved to its own rows' median, if
/// that lowers their loss. Says whether any moved.
bool reseat_rare_groups(Objective& objective, const BasisModel& model, std::vector<double>& x);

}  // namespace mest
