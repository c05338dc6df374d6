#pragma once

#include "framework/result/record.hpp"
#include "framework/saving/json.hpp"

namespace mest::saving {

/// Adds the fit's members to a JSON object.
void write_fit(const Fit& fit, bool with_rows, Json& json);
Fit read_fit(const Json& json);

}  // namespace mest::saving
