// Checks that no operator mixes the rows of different sequences, or rounds a scalar argument to infinity.
#include "tests/support/device.h"
#include "tests/support/expect.h"

namespace raglan::test {
namespace {

Array ragged(const Ints& shape, const Ints& lengths, DType dtype = DType::float32) {
  return {dtype, shape, std::vector<Number>(product(shape), 1), {offsets_of(lengths)}};
}

TEST(Mixing, InputsThatArePairedByRowsNeedTheSameSequences) {
  const Array x = ragged({4, 2}, {3, 1});
  const Array y = ragged({4, 2}, {1, 3});
  const Array dense{DType::float32, {4, 2}, x.values};
  const Array ids = ragged({4}, {3, 1}, DType::int64);
  std::vector<Case> calls{
      {"embedding_bag", {{"ids", ids}, {"table", dense}, {"weights", ragged({4}, {1, 3})}}},
      {"layer_norm", {{"x", x}, {"residual", y}}},
      {"rms_norm", {{"x", x}, {"residual", y}}},
      {"crf_decoding", {{"x", x}, {"transition", dense}, {"label", ragged({4}, {1, 3}, DType::int64)}}},
      {"matmul", {{"x", x}, {"y", y}}, {{"transpose_x", true}}},
      {"matmul", {{"x", ragged({4, 2, 2}, {3, 1})}, {"y", ragged({4, 2, 2}, {1, 3})}}},
      {"split_lod_tensor",
       {{"x", Array{DType::float32, {4, 2}, x.values, {{0, 3, 4}, {0, 1, 2, 3, 4}}}},
        {"mask", ragged({4, 1}, {1, 3}, DType::boolean)}},
       {{"level", 1}}}};
  for (const std::string name : {"add", "sub", "mul", "div", "floordiv", "mod", "pow", "max", "min"}) {
    calls.push_back({"elementwise_" + name, {{"x", x}, {"y", y}}});
  }
  for (const Case& call : calls) expect_refusal(call, StatusCode::invalid_lod, "sequence 0 has 1 row in");
  expect_refusal({"elementwise_add", {{"x", x}, {"y", ragged({1, 2}, {1})}}}, StatusCode::invalid_lod,
                 "the LoD of y has 1 sequence, but that of x has 2");
}

TEST(Mixing, TwoRaggedOperandsLineUpByRows) {
  const Levels lod{{0, 2, 3}};
  const Array flat{DType::float32, {3}, {1, 2, 3}, lod};
  const Array column{DType::float32, {3, 1}, {0, 1, 0}, lod};
  const Array square{DType::float32, {3, 3}, std::vector<Number>(9, 1), lod};
  expect_output({"elementwise_mul", {{"x", flat}, {"y", column}}},
                Array{DType::float32, {3, 1}, {0, 2, 0}, lod});
  expect_output({"elementwise_mul", {{"x", square}, {"y", flat}}},
                Array{DType::float32, {3, 3}, {1, 1, 1, 2, 2, 2, 3, 3, 3}, lod});
  expect_refusal({"elementwise_mul", {{"x", square}, {"y", flat}}, {{"axis", 1}}}, StatusCode::invalid_lod,
                 "line up by rows");
}

TEST(Mixing, AResultKeepsNoLodOfAnOperandThatLiesAcrossIt) {
  const Array flat{DType::float32, {2}, {1, 2}, {{0, 1, 2}}};
  expect_output({"elementwise_mul", {{"x", flat}, {"y", Array{DType::float32, {2, 1}, {1, 10}}}}},
                Array{DType::float32, {2, 2}, {1, 2, 10, 20}});
}

TEST(Mixing, ANegativeAxisCannotReachTheRowsAndAxisZeroIsAllOfThem) {
  for (const Ints& shape : {Ints{4}, Ints{4, 2}, Ints{4, 2, 3}}) {
    const Array x = ragged(shape, {3, 1});
    const Array index{DType::int64, {1}, {0}};
    std::vector<std::pair<Case, const char*>> calls{
        {{"top_k", {{"x", x}}, {{"k", 1}}}, "sequence_top_k"},
        {{"concat", {{"xs", Arrays{x, x}}}}, "sequence_concat"},
        {{"gather", {{"x", x}, {"index", index}}}, "sequence_gather"},
        {{"slice", {{"x", x}}}, "sequence_slice"}};
    for (const char* op : {"reduce_sum", "reduce_mean", "reduce_max", "reduce_min", "arg_max"}) {
      calls.push_back({{op, {{"x", x}}}, "sequence_pool"});
    }
    for (auto& [call, sequence_op] : calls) {
      call.attrs["axis"] = -std::ssize(shape);
      expect_refusal(call, StatusCode::invalid_lod, sequence_op);
    }
  }
  expect_output({"reduce_sum", {{"x", ragged({4}, {3, 1})}}, {{"axis", 0}}}, Array{DType::float32, {}, {4}});
}

TEST(Mixing, TheLastAxisOfRankOneIsRefused) {
  const Array x = ragged({4}, {2, 2});
  expect_refusal({"layer_norm", {{"x", x}}}, StatusCode::invalid_lod, "across all the sequences");
  const Linear layer = *Linear::make(*full({4, 2}, 1), WeightOrder::in_out);
  EXPECT_TRUE(refused(layer(tensor_of(x)).status(), StatusCode::invalid_lod, "across all the sequences"));
}

TEST(Mixing, ANumberThatWouldBecomeInfiniteIsRefused) {
  const Arguments x{{"x", Array{DType::float32, {2}, {-1, 0}}}};
  for (const Case& call : std::vector<Case>{{"scale", x, {{"scale", 1e39}}},
                                            {"scale", x, {{"bias", -1e39}}},
                                            {"leaky_relu", x, {{"alpha", 1e39}}},
                                            {"clip", x, {{"min", 1e39}, {"max", 2e39}}},
                                            {"clip", x, {{"min", -2e39}, {"max", -1e39}}}}) {
    expect_refusal(call, StatusCode::invalid_argument, "too large for float32");
  }
  expect_output({"clip", x, {{"min", -1e39}, {"max", 1e39}}}, x.at("x"));
}

}  // namespace
}  // namespace raglan::test
