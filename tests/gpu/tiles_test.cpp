// A GPU picks a program by the sizes and the alignment of a call. Every program must give the same bits.
#include "tests/gpu/against_cpu.h"

namespace raglan::test {
namespace {

class Tiles : public AgainstCpu {
 protected:
  using Function = std::function<Tensor(const Tensor& x, const Context&)>;

  static Tensor moved(const Tensor& tensor, const Context& to) {
    return to.device() == Device() ? tensor : *tensor.to_device(to);
  }

  /// Compares `function` with the CPU, and its first rows with those of a call that has no others. The rows
  /// of that call start 4 bytes past an aligned address.
  void expect_same_rows(const Function& function, const Tensor& x) {
    const std::int64_t rows = x.lod().empty() ? 5 : x.lod().offsets(0)[1];
    const Tensor all = *function(moved(x, on), on).to_host(on);
    EXPECT_TRUE(matches(read(all), read(function(x, Context::shared())), {.ulps = 64, .absolute = 1e-4}));

    const auto first_rows = [&](const Tensor& tensor) {
      return *slice(*tensor.with_lod({}), 0, {.end = rows});
    };
    const Tensor few = first_rows(x);
    const Tensor memory = *Tensor::empty(x.dtype(), {few.elements() + 1}, on);
    const Tensor shifted = *reshape(*slice(memory, 0, {.start = 1}, on), few.shape(), on);
    ASSERT_TRUE(shifted.copy_from(few, on));
    const Tensor alone = function(*lod_reset(shifted, {.target_lod = Ints{0, rows}}, on), on);
    EXPECT_TRUE(matches(read(*alone.with_lod({})), read(first_rows(all))));
  }

  /// The sizes reach the large, the medium and the unaligned tile.
  void check_products(std::int64_t k) {
    for (const auto& [rows, columns] : {std::pair(33'000, 68), {4100, 68}, {4100, 67}}) {
      const Tensor x = tensor_of(batch({7, rows}, k));
      const auto weights = [&](const Ints& shape) {
        return *scale(tensor_of(floats(shape)), {.scale = 1 / std::sqrt(k)});
      };
      const Tensor bias = weights({columns});
      const Tensor plain = weights({k, columns});
      const Tensor halves = weights({k, std::int64_t{2} * columns});
      const Tensor taps = weights({2 * k, columns});
      expect_same_rows(
          [&](const Tensor& in, const Context& at) {
            return *fc(in, moved(plain, at), {.bias = moved(bias, at), .act = Activation::gelu}, at);
          },
          x);
      expect_same_rows([&](const Tensor& in,
                           const Context& at) { return *fc(in, moved(halves, at), {.gated = true}, at); },
                       x);
      expect_same_rows(
          [&](const Tensor& in, const Context& at) {
            return *sequence_conv(in, moved(taps, at), {.filter_size = 2}, at);
          },
          x);
    }
  }
};

TEST_F(Tiles, OfAProductGiveTheSameBits) { check_products(4); }

TEST_F(Tiles, SlowOfAProductWithSeveralBlocksOfKGiveTheSameBits) { check_products(1060); }

TEST_F(Tiles, OfAttentionGiveTheSameBits) {
  for (const std::int64_t size : {8, 68}) {
    const Tensor x = *reshape(tensor_of(batch({70, 3}, size)), {-1, 1, size});
    expect_same_rows(
        [](const Tensor& in, const Context& at) { return *sequence_attention(in, in, in, {}, at); }, x);
  }
}

// The widths give a row 8, 16, 128 and 256 threads. The last needs two rounds of loads.
TEST_F(Tiles, OfRowsGiveTheSameBits) {
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {36, 132, 1028, 4100}) {
      if (dtype != DType::float32 && width > 36) continue;
      const Tensor x = tensor_of(floats({35, width}, dtype));
      expect_same_rows([](const Tensor& in, const Context& at) { return *softmax(in, {}, at); }, x);
      expect_same_rows([](const Tensor& in, const Context& at) { return *log_softmax(in, {}, at); }, x);
      expect_same_rows([](const Tensor& in, const Context& at) { return *layer_norm(in, {}, at); }, x);
      expect_same_rows([](const Tensor& in, const Context& at) { return *rms_norm(in, {}, at); }, x);
      expect_same_rows([](const Tensor& in, const Context& at) { return *l2_normalize(in, {}, at); }, x);
    }
  }
}

}  // namespace
}  // namespace raglan::test
