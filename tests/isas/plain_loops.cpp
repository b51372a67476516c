#include "tests/isas/plain_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>

namespace raglan::test {
namespace {

constexpr std::size_t hadamard_size = 128;
constexpr std::size_t k_block = 4096;

void flip_signs(Floats& row) {
  constexpr std::array<unsigned, 8> signs{0x243f, 0x6a88, 0x85a3, 0x08d3, 0x1319, 0x8a2e, 0x0370, 0x7344};
  for (std::size_t k = 0; k < row.size(); ++k) {
    row[k] *= (signs.at(k / 16 % 8) >> k % 16 & 1U) == 0 ? 0x1p-16F : -0x1p-16F;
  }
}

void walsh_hadamard(Floats& row) {
  for (std::size_t distance = 1; distance < hadamard_size; distance *= 2) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      if ((k & distance) != 0) continue;
      std::tie(row[k], row[k + distance]) = std::pair(row[k] + row[k + distance], row[k] - row[k + distance]);
    }
  }
}

void add_shares_of_squares(std::span<const float> column, std::vector<double>& shares) {
  double total = 0;
  for (const double value : column) total += value * value;
  for (std::size_t k = 0; k < column.size() && total > 0; ++k) {
    shares[k] += std::pow(double{column[k]}, 2) / total;
  }
}

Floats factors_for(const std::vector<double>& shares) {
  const double mean = std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
  Floats factors;
  for (const double share : shares) {
    const double rms = std::sqrt(share / mean);
    const double factor = rms < 1.0 / 16 ? 4 * rms : rms > 4 ? rms / 2 : std::sqrt(rms);
    int exponent = 0;
    const double fraction = std::round(32 * std::frexp(std::max(factor, 0x1p-40), &exponent)) / 32;
    factors.push_back(static_cast<float>(std::ldexp(fraction, exponent)));
  }
  return factors;
}

struct Quantized {
  Quantized(std::span<const float> given, const Floats& factors, bool is_input) {
    Floats row(given.begin(), given.end());
    for (std::size_t k = 0; k < row.size(); ++k) row[k] *= is_input ? factors[k] : 1 / factors[k];
    row.resize((row.size() + hadamard_size - 1) / hadamard_size * hadamard_size);
    flip_signs(row);
    walsh_hadamard(row);
    float peak = 0;
    for (std::size_t k = 0; k < row.size(); ++k) {
      if (!is_input) {
        peak = std::max(peak, std::abs(row[k]));
      } else if ((k & (16U | 64U)) == 0) {
        const auto [a, b, c, d] = std::array{row[k], row[k + 16], row[k + 64], row[k + 80]};
        peak = std::max(
            peak, (std::abs(a) + std::abs(b)) + (std::abs(c) + std::abs(d)) + std::abs((a + b) + (c + d)));
      }
    }
    const float limit = is_input ? 2 * 126.9F : 127;
    scale = peak * (1 / (limit * (0x1p-16F * std::sqrt(float{hadamard_size}))));
    for (const float value : row) {
      elements.push_back(peak > 0 ? static_cast<int>(std::rint(value * (limit / peak))) : 0);
    }
  }

  std::vector<int> elements;
  float scale;
};

float to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits + 0x7fffU + (bits >> 16U & 1U)) & 0xffff0000U);
}

}  // namespace

Floats int8_product(const Matrix& x, const Matrix& weights, const Floats& bias) {
  Floats out;
  for (std::size_t row = 0; row < x.size(); ++row) out.insert(out.end(), bias.begin(), bias.end());
  for (std::size_t first = 0; first < x[0].size(); first += k_block) {
    const auto block = [&](const Floats& row) {
      return std::span(row).subspan(first, std::min(k_block, row.size() - first));
    };
    std::vector<double> shares(block(x[0]).size());
    for (const Floats& column : weights) add_shares_of_squares(block(column), shares);
    const Floats factors = factors_for(shares);
    std::vector<Quantized> columns;
    columns.reserve(weights.size());
    for (const Floats& column : weights) columns.emplace_back(block(column), factors, false);
    for (auto total = out.begin(); const Floats& row : x) {
      const Quantized a(block(row), factors, true);
      for (const Quantized& b : columns) {
        const int sum = std::inner_product(a.elements.begin(), a.elements.end(), b.elements.begin(), 0);
        *total++ += static_cast<float>(sum) * (a.scale * b.scale);
      }
    }
  }
  return out;
}

Floats bfloat16_product(Matrix x, Matrix weights, const Floats& bias) {
  for (Matrix* matrix : {&x, &weights}) {
    for (Floats& row : *matrix) std::ranges::transform(row, row.begin(), to_bfloat16);
  }
  Floats out;
  for (const Floats& row : x) {
    for (auto start = bias.begin(); const Floats& column : weights) {
      out.push_back(
          static_cast<float>(std::inner_product(row.begin(), row.end(), column.begin(), double{*start++})));
    }
  }
  return out;
}

Floats unrotated(Floats rotated) {
  walsh_hadamard(rotated);
  flip_signs(rotated);
  return rotated;
}

}  // namespace raglan::test
