#pragma once

namespace mest {

// The build reads the project's version from this line.
inline constexpr const char* version = "0.1.0";

}  // namespace mest
