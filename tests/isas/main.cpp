// Checks the low-precision kernels of one instruction set against plain loops.
//
//   raglan_isa_tests ISA              exits with 77 if this CPU lacks ISA
//   raglan_isa_tests amx-interpreted  runs the AMX kernels on a CPU that has AVX-512 but no AMX
//   raglan_isa_tests amx-denied       makes Linux deny AMX, so that the library must fall back
#include <raglan/layers.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <numbers>
#include <random>

#include "runtime/dispatch/cpu_features.h"
#include "tests/isas/amx_interpreter.h"
#include "tests/isas/plain_loops.h"
#include "tests/isas/pretend_amx.h"

namespace raglan::test {
namespace {

constexpr int skipped = 77;

class Checker {
 public:
  int failures = 0;

  /// The first rows of x give each height of tile, and both kinds of AMX block.
  void check_shapes() {
    for (const auto& [depth, width] : {std::pair(1, 1), {128, 64}, {100, 35}, {384, 96}, {40, 115}}) {
      check(random(41, depth), random(width, depth), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 17, 32, 41});
    }
    check(random(3, 4200), random(17, 4200), {3});
  }

  /// After the rotation, the largest inputs meet the largest weights, so a sum in `int16` is at its limit.
  void check_extremes() {
    Matrix rows;
    for (const float sign : {1.0F, -1.0F}) {
      for (const unsigned mask : {0U, 16U, 64U, 80U}) {
        Floats rotated(256);
        for (unsigned k = 0; k < rotated.size(); ++k) rotated[k] = (k & mask) == 0 ? sign : 0;
        rows.push_back(unrotated(rotated));
      }
    }
    rows.emplace_back(256, 0);
    check(rows, rows, {std::ssize(rows)});
    // By itself, a column has factors that keep its elements equal after the rotation.
    for (const int column : {0, 4}) check(rows, {rows[column]}, {std::ssize(rows)});
  }

  void check_activations() {
    const Matrix x = random(7, 50);
    const Matrix weights = random(21, 50);
    const Floats bias = random(1, 21)[0];
    const std::map<Activation, float (*)(float)> activations{
        {Activation::relu, [](float v) { return std::max(v, 0.0F); }},
        {Activation::sigmoid, [](float v) { return 1 / (1 + std::exp(-v)); }},
        {Activation::tanh, [](float v) { return std::tanh(v); }},
        {Activation::silu, [](float v) { return v / (1 + std::exp(-v)); }},
        {Activation::gelu, [](float v) { return v * std::erfc(-v / std::numbers::sqrt2_v<float>) / 2; }}};
    for (const Precision precision : {Precision::int8, Precision::bfloat16}) {
      for (const auto& [act, function] : activations) {
        Floats expected = product(layer_of(weights, bias, precision), x);
        std::ranges::transform(expected, expected.begin(), function);
        expect_near("an activation", product(layer_of(weights, bias, precision, act), x), expected,
                    act == Activation::gelu ? 2e-4F : 2e-6F);
      }
    }
  }

 private:
  Matrix random(int rows, int width) {
    Matrix matrix(rows, Floats(width));
    for (Floats& row : matrix) std::ranges::generate(row, [&] { return uniform_(generator_); });
    return matrix;
  }

  static Tensor tensor_of(const Matrix& matrix) {
    Floats all;
    for (const Floats& row : matrix) all.insert(all.end(), row.begin(), row.end());
    return *Tensor::from_values(std::span<const float>(all), {std::ssize(matrix), std::ssize(matrix[0])});
  }

  static Linear layer_of(const Matrix& weights, const Floats& bias, Precision precision,
                         Activation act = Activation::identity) {
    return *Linear::make(tensor_of(weights), WeightOrder::out_in,
                         {.bias = tensor_of({bias}), .act = act, .precision = precision});
  }

  static Floats product(const Linear& layer, const Matrix& x) {
    const Tensor out = *layer(tensor_of(x));
    const std::span<const float> values = *out.values<float>();
    return {values.begin(), values.end()};
  }

  void check(const Matrix& x, const Matrix& weights, const std::vector<std::int64_t>& heights) {
    const Floats bias = random(1, static_cast<int>(weights.size()))[0];
    const Linear in_int8 = layer_of(weights, bias, Precision::int8);
    const Linear in_bfloat16 = layer_of(weights, bias, Precision::bfloat16);
    const Floats int8_bits = int8_product(x, weights, bias);
    const Floats bfloat16_bits = product(in_bfloat16, x);
    expect_near("bfloat16", bfloat16_bits, bfloat16_product(x, weights, bias),
                2e-6F + 1e-7F * static_cast<float>(x[0].size()));
    for (const std::int64_t height : heights) {
      const Matrix first_rows(x.begin(), x.begin() + height);
      expect_near("int8", product(in_int8, first_rows), int8_bits, 0);
      expect_near("bfloat16 in another batch", product(in_bfloat16, first_rows), bfloat16_bits, 0);
    }
  }

  /// `expected` may have more rows than were computed.
  void expect_near(const char* what, const Floats& found, const Floats& expected, float tolerance) {
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (std::abs(found[i] - expected.at(i)) <= tolerance) continue;
      std::cout << what << ": element " << i << " of " << found.size() << " is " << found[i] << ", expected "
                << expected[i] << '\n';
      ++failures;
      return;
    }
  }

  std::minstd_rand generator_{1};  // NOLINT(cert-msc51-cpp): the test must repeat.
  std::uniform_real_distribution<float> uniform_{-1, 1};
};

/// AMX's registers do not fit on a signal stack of this size, so Linux will not permit them.
void use_small_signal_stack() {
  static std::array<std::byte, 8192> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

int run(const std::string& isa) {
  const std::map<std::string, cpu::Features> features{{"sse41", cpu::sse41},
                                                      {"avx2", cpu::avx2},
                                                      {"avxvnni", cpu::avxvnni},
                                                      {"avx512", cpu::avx512},
                                                      {"avx512vnni", cpu::avx512vnni},
                                                      {"avx512bf16", cpu::avx512bf16},
                                                      {"amx", cpu::amx},
                                                      {"amx-denied", 0},
                                                      {"amx-interpreted", cpu::avx512},
                                                      {"neon", cpu::neon},
                                                      {"dotprod", cpu::dotprod}};
  const bool is_denied = isa == "amx-denied";
  const bool is_interpreted = isa == "amx-interpreted";
  setenv("RAGLAN_MAX_ISA", isa.c_str(), 1);
  setenv("RAGLAN_NUM_THREADS", "1", 1);
  if (is_denied) use_small_signal_stack();
  if (!cpu::can_run(features.at(isa)) || (is_interpreted && (cpu::usable_features() & cpu::amx) != 0)) {
    std::cout << isa << ": this CPU cannot run it\n";
    return skipped;
  }
  pretend = {.has_amx = is_denied || is_interpreted, .is_permitted = is_interpreted};
#ifdef __x86_64__
  if (is_interpreted) interpret_amx();
#endif

  Checker checker;
  checker.check_shapes();
  checker.check_extremes();
  checker.check_activations();
  bool passed = checker.failures == 0;
  if (is_denied) passed &= !cpu::can_run(cpu::amx);
#ifdef __x86_64__
  if (is_interpreted) passed &= interpreted_products() > 0;
#endif
  std::cout << isa << (passed ? ": passed\n" : ": FAILED\n");
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace raglan::test

int main(int count, char** words) try {
  return raglan::test::run(count == 2 ? words[1] : "");
} catch (const std::exception& error) {
  std::cerr << "usage: raglan_isa_tests ISA (" << error.what() << ")\n";
  return 2;
}
