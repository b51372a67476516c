#include "generators/compiler/passes/dot_product.h"

#include "generators/compiler/passes/amx.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Sums dot products of 32 words, for 20 rows and 48 columns.
struct WordSums {
  WordSums() {
    sums(column, row) = 0;
    sums(column, row) = dot_int8_uint8(sums(column, row), x(k, row), w(column, k));
    out(column, row) = sums(column, row);
    out.bound(column, 0, 48).bound(row, 0, 20);
    sums.compute_root().update().split(column, panel, column, 16).reorder(column, k, row, panel);
  }

  ImageParam x{UInt(32), 2, "x"}, w{UInt(32), 2, "w"};
  Var column, row, panel;
  RDom k{0, 32};
  Func sums, out;
  Target target = cpu_target().with_feature(Target::AVX512).with_feature(Target::AVX512_SapphireRapids);
};

TEST(DotProduct, SumsSignedBytesTimesUnsignedOnes) {
  const Buffer<std::uint32_t> x = buffer_of(std::vector<std::uint32_t>(8, 0x01ff0203));  // 3, 2, -1, 1
  const Buffer<std::uint32_t> w = buffer_of(std::vector<std::uint32_t>(8, 0x0a14c8ff));  // 255, 200, 20, 10
  const Var i;
  Func out;
  out(i) = {dot_int8_uint8_in_int16(i, {x(i), x(i)}, {w(i), w(i)}), dot_int8_int8(i, x(i), w(i))};
  out.vectorize(i, 8);
  Pipeline pipeline(out);
  add_dot_product_pass(pipeline);
  const Realization sums = pipeline.realize({8}, jit_target());
  EXPECT_EQ(Buffer<int>(sums[0])(7), 7 + 2 * (765 + 400 - 20 + 10));
  EXPECT_EQ(Buffer<int>(sums[1])(7), 7 + (-3 - 112 - 20 + 10));
}

TEST(DotProduct, FailsUnlessThereIsAVectorOfThem) {
  const WordSums scalar;
  const Pipeline pipeline(scalar.out);
  add_dot_product_pass(pipeline);
  EXPECT_THAT([&] { module_of(pipeline, scalar.target); }, fails_with("not vectorized"));

  Func none;
  none() = 1;
  const Pipeline empty(none);
  add_dot_product_pass(empty);
  EXPECT_THAT([&] { module_of(empty); }, fails_with("has no dot product"));
}

TEST(Amx, MultipliesBlocksOfTilesAndThenTheOddPanel) {
  WordSums gemm;
  gemm.sums.update().vectorize(gemm.column);
  const Pipeline pipeline(gemm.out);
  add_amx_pass(pipeline, gemm.sums.name(), 2);
  EXPECT_EQ(split_string(assembly_of(module_of(pipeline, gemm.target)), "tdpbsud").size() - 1, 4 + 2);
}

TEST(Amx, FailsOnOtherLoops) {
  const WordSums scalar;
  const Pipeline pipeline(scalar.out);
  add_amx_pass(pipeline, scalar.sums.name(), 2);
  EXPECT_THAT([&] { module_of(pipeline, scalar.target); }, fails_with("expected one store"));
}

}  // namespace
}  // namespace raglan::gen
