// `sequence_conv` and `row_conv`, mostly on small whole numbers, whose sums are exact.
#include "tests/support/batch.h"
#include "tests/support/device.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {
namespace {

struct Convolution {
  std::int64_t channels = 3, width = 5;
  std::int64_t taps = 3, start = -1, stride = 1;
  DType dtype = DType::float32;
};

void check_convolution(const Convolution& form, Random& random, const Ints& lengths) {
  const auto [channels, width, taps, start, stride, dtype] = form;
  const Array x = random.ragged(dtype, lengths, channels, Values::small);
  const Array filter = random.array(dtype, {taps * channels, width}, Values::small);
  const Array bias = random.array(dtype, {width}, Values::small);
  const std::string& act = activation_names.at(random.between(0, 1));

  Array out{dtype, {0, width}, {}, {{0}}};
  for (std::size_t s = 0; s < lengths.size(); ++s) {
    for (std::int64_t t = 0; t < lengths[s]; t += stride, ++out.shape[0]) {
      for (std::int64_t n = 0; n < width; ++n) {
        Number sum = bias.values[n];
        for (std::int64_t k = 0; k < taps * channels; ++k) {
          const std::int64_t from = t + start + k / channels;
          if (from >= 0 && from < lengths[s]) {
            sum += x.at(x.lod[0][s] + from, k % channels) * filter.values[k * width + n];
          }
        }
        out.values.push_back(stored_as(dtype, activated(act, static_cast<double>(sum))));
      }
    }
    out.lod[0].push_back(out.rows());
  }
  expect_output({"sequence_conv",
                 {{"x", x}, {"filter", filter}, {"bias", bias}},
                 {{"filter_size", taps}, {"padding_start", start}, {"stride", stride}, {"act", act}}},
                out, either_zero);
}

TEST(SequenceConv, WindowsMayLieAnywhere) {
  Random random(1);
  for (const std::int64_t taps : {1, 2, 5, 40}) {
    for (const std::int64_t start : {-50, -2, 0, 3}) {
      for (const std::int64_t stride : {1, 2, 7}) {
        check_convolution({.taps = taps, .start = start, .stride = stride}, random, random.lengths(9, 15));
      }
    }
  }
}

TEST(SequenceConv, EachDtypeMatchesPlainLoopsAtEveryWidth) {
  Random random(2);
  for (const DType dtype : float_dtypes) {
    check_convolution({.channels = 20, .width = 70, .dtype = dtype}, random, {4, 0, 9});
  }
  for (const std::int64_t channels : {0, 1, 17, 200, 520}) {
    for (const std::int64_t width : {1, 64, 81}) {
      check_convolution({.channels = channels, .width = width}, random, {1, 0, 7, 2});
    }
  }
  for (const Ints& lengths : random.batches(1)) {
    check_convolution({.channels = 16, .width = 32}, random, lengths);
  }
}

TEST(SequenceConv, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(3);
  expect_independent_sequences({"sequence_conv",
                                {{"x", random.ragged(DType::float32, {1, 0, 2, 5, 7, 13, 90}, 200)},
                                 {"filter", weights_for(random, {600, 70}, 600)}},
                                {{"act", "tanh"}}});
}

// On a GPU, a table is cached with each LoD. A call must not reuse the table of a different stride.
TEST(SequenceConv, StridesMayFollowEachOtherOnOneLod) {
  const Context& context = tested_context();
  const Tensor x = *Tensor::from_sequences<float>({{0, 1, 2, 3, 4, 5, 6}, {7, 8}})->to_device(context);
  const Tensor one = *fill_constant({1, 1}, DType::float32, 1, context);
  const auto every = [&](std::int64_t stride, const Tensor& from) {
    return *sequence_conv(*reshape(from, {-1, 1}, context), one, {.filter_size = 1, .stride = stride},
                          context);
  };
  const auto expect_values = [&](const Tensor& result, const std::vector<float>& expected) {
    const Tensor on_host = *result.to_host(context);
    EXPECT_TRUE(std::ranges::equal(*on_host.values<float>(), expected)) << on_host;
  };
  const Tensor halved = every(2, x);
  expect_values(halved, {0, 2, 4, 6, 7});
  expect_values(every(1, halved), {0, 2, 4, 6, 7});
  expect_values(*row_conv(halved, *fill_constant({2, 1}, DType::float32, 1, context), context),
                {2, 6, 10, 6, 7});
  expect_values(every(2, halved), {0, 4, 7});
  expect_values(every(3, x), {0, 3, 6, 7});
  expect_values(every(1, x), {0, 1, 2, 3, 4, 5, 6, 7, 8});
}

void check_row_conv(const Array& x, const Array& filter) {
  Array out = x;
  const Ints& offsets = x.lod.back();
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    const std::int64_t taps = std::min(filter.rows(), *std::ranges::upper_bound(offsets, row) - row);
    for (std::int64_t c = 0; c < x.width(); ++c) {
      Number sum = 0;
      for (std::int64_t k = 0; k < taps; ++k) sum += x.at(row + k, c) * filter.at(k, c);
      out.values[row * x.width() + c] = stored_as(x.dtype, sum);
    }
  }
  expect_output({"row_conv", {{"x", x}, {"filter", filter}}}, out, either_zero);
}

TEST(RowConv, EachDtypeMatchesPlainLoopsAtEveryWidth) {
  Random random(4);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : dtype == DType::float32 ? sweep_widths : Ints{1, 17, 70}) {
      for (const Ints& lengths : random.batches(width)) {
        check_row_conv(random.ragged(dtype, lengths, width, Values::small),
                       random.array(dtype, {random.one_of(Ints{1, 2, 3, 21}), width}, Values::small));
      }
    }
  }
}

TEST(RowConv, NanAndInfinityReachOnlyTheRowsThatSeeThem) {
  Random random(5);
  Array x = random.ragged(DType::float32, {3, 1, 6}, 20, Values::small);
  Array filter = random.array(DType::float32, {3, 20}, Values::small);
  x.values[61] = nan;
  filter.values[45] = inf;
  check_row_conv(x, filter);
}

}  // namespace
}  // namespace raglan::test
