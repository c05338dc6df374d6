#pragma once

#include <mest/views.hpp>

#include <memory>

namespace mest {

/// Uninitialised room for a value for each row.
std::shared_ptr<double[]> make_row_buffer(Index rows);

}  // namespace mest
