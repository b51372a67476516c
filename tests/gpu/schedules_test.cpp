// Compares each shared GPU schedule with the CPU, on every path that it has. The cases are small enough for
// Oclgrind. An operator's own kernels need no case here, because tests/contract/gpu_test.cpp runs its sample.
#include "tests/gpu/against_cpu.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {
namespace {

using GpuSchedules = AgainstCpu;

TEST_F(GpuSchedules, Elementwise) {
  for (const Ints& shape : {Ints{5, 64}, {7, 43}}) {
    const Array x = floats(shape);
    expect_as_cpu({"clip", {{"x", x}}, {{"min", -0.5}, {"max", 0.5}}});
    expect_as_cpu({"cast", {{"x", x}}, {{"dtype", "float16"}}});
    for (const Ints& other : {shape, {shape[1]}, {shape[0], 1}}) {
      expect_as_cpu({"elementwise_add", {{"x", x}, {"y", floats(other)}}});
      expect_as_cpu({"elementwise_add", {{"x", floats(other)}, {"y", x}}});
    }
  }
  expect_as_cpu(initializer_call(init::Bilinear{}, {2, 2, 4, 6}));
}

TEST_F(GpuSchedules, Copy) {
  expect_as_cpu({"transpose", {{"x", floats({2, 33, 70})}}, {{"perm", list_of({0, 2, 1})}}});
  expect_as_cpu({"slice", {{"x", floats({9, 32})}}, {{"axis", 1}, {"end", 16}}});
  expect_as_cpu({"full", {}, {{"shape", list_of({300})}, {"value", 2}}});
}

TEST_F(GpuSchedules, FlatReduce) {
  expect_as_cpu({"clip_by_norm", {{"x", floats({9000})}}, {{"max_norm", 1}}}, {.ulps = 1});
  const Array small{DType::int32, {3}, {2, 0, 5}};
  expect_as_cpu({"elementwise_pow", {{"x", small}, {"y", small}}});
  expect_refusal({"elementwise_div", {{"x", small}, {"y", small}}}, StatusCode::invalid_argument,
                 "position 1");
}

TEST_F(GpuSchedules, RowMoves) {
  for (const std::int64_t width : {3, 8}) {
    const Array x = batch({2, 0, 40, 7}, width);
    const RankTable table = *lod_rank_table(tensor_of(x));
    expect_as_cpu({"reorder_lod_tensor_by_rank", {{"x", x}, {"rank_table", table}}});
    Arrays steps;
    for (const Tensor& step : *lod_tensor_to_array(tensor_of(x), table)) steps.push_back(read(step));
    expect_output({"array_to_lod_tensor", {{"x", steps}, {"rank_table", table}}}, x);
    expect_refusal({"lookup_table", {{"ids", Array{DType::int64, {2}, {1, 1e9}}}, {"table", x}}},
                   StatusCode::out_of_range, "position 1");
  }
}

TEST_F(GpuSchedules, Rearranging) {
  for (const std::int64_t width : {1, 8}) {
    const Array x = batch({2, 0, 40, 7}, width);
    expect_as_cpu({"sequence_reverse", {{"x", x}}});
    expect_as_cpu({"sequence_expand_as", {{"x", floats({4, width})}, {"y", x}}});
    expect_as_cpu({"sequence_pad", {{"x", x}}});
    expect_as_cpu({"gather",
                   {{"x", floats({3, 4, width})}, {"index", random.ids(DType::int32, {5}, 4)}},
                   {{"axis", 1}}});
    expect_as_cpu({"sequence_mask", {{"x", random.ids(DType::int64, {5}, 9)}}, {{"maxlen", width}}});
  }
}

TEST_F(GpuSchedules, Ids) {
  const Array ids = random.ragged_ids(DType::int64, {2, 0, 40, 7}, 3);
  expect_as_cpu({"sequence_enumerate", {{"x", ids}}, {{"win_size", 4}}});
  expect_as_cpu({"ctc_align", {{"x", ids}}});
  expect_as_cpu({"sequence_erase", {{"x", ids}}, {{"tokens", list_of(Ints(40, 1))}}});
  expect_as_cpu(
      {"sequence_scatter", {{"x", floats({4, 3})}, {"index", ids}, {"updates", batch({2, 0, 40, 7}, 1)}}});
  expect_as_cpu(
      {"crf_decoding", {{"x", batch({2, 0, 40, 7}, 3)}, {"transition", floats({5, 3})}, {"label", ids}}});
  expect_as_cpu({"crf_decoding", {{"x", batch({2}, 257)}, {"transition", floats({259, 257})}}});
}

TEST_F(GpuSchedules, Bags) {
  const Array ids = random.ragged_ids(DType::int32, {0, 1, 33, 257, 2}, 5);
  for (const std::int64_t width : {1, 8}) {
    expect_as_cpu({"embedding_bag",
                   {{"ids", ids}, {"table", floats({5, width})}},
                   {{"pool_type", "average"}, {"padding_idx", 1}}},
                  {.absolute = 1e-5});
  }
}

TEST_F(GpuSchedules, SegmentReduce) {
  for (const std::int64_t width : {1, 5, 8, 35}) {
    const Array x = batch({0, 1, 32, 33, 3, 257, 0, 2, 9}, width);
    expect_as_cpu({"sequence_pool", {{"x", x}}, {{"pool_type", "average"}}}, {.absolute = 1e-5});
    expect_as_cpu({"sequence_pool", {{"x", x}}, {{"pool_type", "max"}}}, either_zero);
    expect_as_cpu({"sequence_softmax", {{"x", x}}}, {.ulps = 16});
    if (width < 8) expect_as_cpu({"sequence_logsumexp", {{"x", x}}}, {.absolute = 1e-5});
  }
}

TEST_F(GpuSchedules, Scan) {
  const Array x = batch({0, 3, 33, 70}, 2);
  expect_as_cpu({"sequence_cumsum", {{"x", x}}, {{"reverse", true}}}, {.absolute = 1e-5});
  expect_as_cpu({"sequence_variance", {{"x", x}}}, {.absolute = 1e-5});
}

TEST_F(GpuSchedules, Sort) {
  const Array x = batch({0, 3, 135, 20}, 1);
  expect_as_cpu({"sequence_sort", {{"x", x}}});
  expect_as_cpu({"sequence_top_k", {{"x", x}}, {{"k", 5}}});
  expect_as_cpu({"group_by", {{"keys", random.ids(DType::uint16, {70}, 9)}}});
}

TEST_F(GpuSchedules, Gemm) {
  constexpr Tolerance close{.absolute = 1e-4};
  for (const Ints& sizes : {Ints{70, 20, 68}, {3, 17, 5}}) {
    const Array x = batch({1, 0, sizes[0] - 1}, sizes[1]);
    expect_as_cpu({"fc",
                   {{"x", x}, {"w", floats({sizes[1], sizes[2]})}, {"bias", floats({sizes[2]})}},
                   {{"act", "relu"}}},
                  close);
    expect_as_cpu(
        {"fc", {{"x", x}, {"w", floats({sizes[1], 2 * sizes[2]})}}, {{"act", "silu"}, {"gated", true}}},
        {.absolute = 2e-3});  // Each sum's error is multiplied by the other sum.
  }
  expect_as_cpu(
      {"matmul", {{"x", floats({2, 3, 5}, DType::float16)}, {"y", floats({2, 5, 4}, DType::float16)}}},
      {.ulps = 1});
  const Array x = batch({1, 0, 9}, 7);
  expect_as_cpu({"sequence_conv", {{"x", x}, {"filter", floats({21, 6})}}, {{"stride", 2}}}, close);
}

TEST_F(GpuSchedules, Attention) {
  const auto heads = [&](const Ints& lengths, std::int64_t count, std::int64_t size) {
    Array rows = batch(lengths, count * size);
    rows.shape = {rows.rows(), count, size};
    return rows;
  };
  expect_as_cpu({"sequence_attention",
                 {{"q", heads({17, 1}, 2, 2)}, {"k", heads({3, 0}, 1, 2)}, {"v", heads({3, 0}, 1, 3)}}},
                {.absolute = 1e-5});
  expect_as_cpu({"sequence_attention",
                 {{"q", heads({3}, 1, 2)}, {"k", heads({66}, 1, 2)}, {"v", heads({66}, 1, 65)}},
                 {{"causal", true}}},
                {.absolute = 1e-5});
  const Array x = heads({19, 2}, 1, 2);
  expect_as_cpu({"sequence_attention",
                 {{"q", x}, {"k", x}, {"v", x}, {"position_bias", floats({1, 5})}},
                 {{"window", 3}}},
                {.absolute = 1e-5});
}

TEST_F(GpuSchedules, Norms) {
  for (const std::int64_t width : {3, 70}) {
    const Array x = floats({2, width});
    expect_as_cpu({"layer_norm", {{"x", x}, {"residual", x}, {"scale", floats({width})}}},
                  {.absolute = 1e-5});
    expect_as_cpu({"l2_normalize", {{"x", floats({2, width}, DType::float64)}}}, {.ulps = 8});
    expect_as_cpu({"log_softmax", {{"x", x}}}, {.absolute = 1e-5});
  }
}

TEST_F(GpuSchedules, Recurrent) {
  for (const Stacked& stack : {Stacked{.op = "lstm", .bidirectional = true, .projection = 2},
                               {.op = "gru"},
                               {.op = "gru", .linear_before_reset = false},
                               {.op = "rnn", .hidden = 18}}) {
    expect_as_cpu(stack.random_case(random, {1, 0, 2}), {.absolute = 1e-5});
  }
  expect_as_cpu({"dynamic_lstm", {{"x", batch({2, 1}, 8)}, {"w", floats({2, 8})}, {"bias", floats({14})}}},
                {.absolute = 1e-5});
}

TEST_F(GpuSchedules, Random) {
  expect_as_cpu(initializer_call(init::Uniform{}, {200}));
  expect_as_cpu(initializer_call(init::TruncatedNormal{}, {200}), {.absolute = 1e-6});
}

}  // namespace
}  // namespace raglan::test
