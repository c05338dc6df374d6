// About 32 digits as the sum of two doubles (Dekker, 1971). Debian 12's Boost has no such type.
#pragma once

#include <cmath>

namespace mest {

struct DoubleDouble {
  double high = 0;
  double low = 0;
};

inline DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

inline DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

inline DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.high * b.high;
  const double error = std::fma(a.high, b.high, -product);
  return exact_sum(product, error + ((a.high * b.low) + (a.low * b.high)));
}

inline DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double quotient = a.high / b.high;
  return exact_sum(quotient, (a - b * DoubleDouble{quotient}).high / b.high);
}

inline DoubleDouble square_root(DoubleDouble a) {
  const DoubleDouble root{std::sqrt(a.high)};
  return exact_sum(root.high, (a - root * root).high / (2 * root.high));
}

}  // namespace mest
