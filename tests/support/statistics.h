#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

namespace raglan::test {

/// The chance that a standard normal value is above `x`.
inline double upper_tail(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

inline double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

inline double covariance(std::span<const double> a, std::span<const double> b) {
  const double a_mean = mean_of(a);
  const double b_mean = mean_of(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - a_mean) * (b[i] - b_mean);
  return sum / static_cast<double>(a.size());
}

inline double correlation(std::span<const double> a, std::span<const double> b) {
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

/// Returns the Kolmogorov-Smirnov distance between `values` and `cdf`.
inline double distance_from(std::vector<double> values, const std::function<double(double)>& cdf) {
  std::ranges::sort(values);
  const auto n = static_cast<double>(values.size());
  double worst = 0;
  for (double below = 0; const double value : values) {
    worst = std::max({worst, cdf(value) - below / n, (below + 1) / n - cdf(value)});
    ++below;
  }
  return worst;
}

}  // namespace raglan::test
