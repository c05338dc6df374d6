#pragma once

#include "framework/reader/cursor.hpp"

#include <span>
#include <vector>

namespace mest::reader {

/// What cells show of the decimal mark. A column that is not wanted may hold labels such as 1.1, so
/// it counts only where the wanted ones show nothing.
class DecimalEvidence {
 public:
  DecimalEvidence(Separator separator, const std::vector<bool>& wanted)
      : separator_(separator), wanted_(wanted) {}

  void add(std::span<const Cell> row);
  [[nodiscard]] bool is_direct() const { return direct_.points + direct_.commas > 0; }
  /// 0 if it is not settled.
  [[nodiscard]] char mark() const;

 private:
  struct Counts {
    Index points = 0;
    Index commas = 0;
  };

  Separator separator_;
  const std::vector<bool>& wanted_;
  Counts direct_;
  Counts hearsay_;
};

}  // namespace mest::reader
