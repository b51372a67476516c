// Tests the parts of the contract that concern only a GPU. The operators' own tests also run on a GPU.
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "tests/gpu/against_cpu.h"
#include "tests/support/guarded.h"

namespace raglan::test {
namespace {

using Gpu = AgainstCpu;

TEST_F(Gpu, CopiesTakeAnyLayoutBothWaysAndKeepTheLod) {
  const Array x = batch({2, 0, 3}, 7);
  const Tensor there =
      *transpose(*transpose(tensor_of(x), {1, 0})->clone(), {1, 0})->with_lod(x.spec().lod)->to_device(on);
  EXPECT_EQ(there.device(), on.device());
  EXPECT_EQ(there.to_device(on)->data(), there.data());
  EXPECT_TRUE(matches(read(there), x));
  for (const Layout layout : all_layouts) {
    const Guarded memory(x.spec(), layout);
    ASSERT_TRUE(memory.tensor().copy_from(tensor_of(x), on).ok());
    EXPECT_TRUE(memory.guards_intact());
    const Tensor back = *slice(*Tensor::empty(DType::float32, {5, 14}), 1, {.step = 2});
    ASSERT_TRUE(back.copy_from(memory.tensor(), on).ok());
    EXPECT_EQ(read(back).values, x.values);
  }
  EXPECT_EQ(read(*Tensor::from_sequences<float>({{1}, {}, {2, 3}}, {}, on)).values,
            (std::vector<Number>{1, 2, 3}));
  EXPECT_TRUE(refused(there.copy_from(tensor_of(floats({5})), on), StatusCode::invalid_shape, "shape"));
}

TEST_F(Gpu, NothingMovesBetweenDevicesImplicitly) {
  Tensor here = tensor_of(floats({3}));
  const Tensor there = *here.to_device(on);
  const auto is_mixed = [](const Status& status, const std::string& name) {
    return refused(status, StatusCode::invalid_argument, name + " is on device");
  };
  EXPECT_TRUE(is_mixed(elementwise_add(there, here, {}, on).status(), "y"));
  EXPECT_TRUE(is_mixed(relu(there).status(), "x"));
  EXPECT_TRUE(is_mixed(relu_into(here, there, on), "out"));
  EXPECT_TRUE(is_mixed(there.clone().status(), "the tensor"));
  EXPECT_TRUE(is_mixed(there.to_host(Context::shared()).status(), "the tensor"));
  EXPECT_TRUE(is_mixed(initialize(init::Constant{there}, {3}).status(), "value"));
  EXPECT_TRUE(refused(there.values<float>().status(), StatusCode::invalid_argument, "to_host"));
  EXPECT_EQ(to_string(there), "float32 [3] on " + to_string(on.device()));
}

TEST_F(Gpu, TheFirstFailedCheckArrivesOnceAndStopsOnlyItsOwnCall) {
  const Tensor table = *full({2, 1}, 7, {}, on);
  const Tensor good = *Tensor::from_values({1, 1}, {2}, on);
  const Tensor bad = *Tensor::from_values({0, -3}, {2}, on);
  Tensor out = *full({2, 1}, 5, {}, on);
  ASSERT_TRUE(lookup_table_into(out, bad, table, {}, on).ok());
  ASSERT_TRUE(elementwise_mod(good, bad, {}, on).ok());
  const Tensor later = *lookup_table(good, table, {}, on);

  const Status status = out.to_host(on).status();
  EXPECT_EQ(status.code(), StatusCode::out_of_range);
  EXPECT_EQ(status.message(), "lookup_table: ids holds -3 at position 1, but table has 2 rows");
  EXPECT_TRUE(on.synchronize().ok());
  EXPECT_EQ(read(out).values, (std::vector<Number>{5, 5}));
  EXPECT_EQ(read(later).values, (std::vector<Number>{7, 7}));

  ASSERT_TRUE(elementwise_floordiv(good, bad, {}, on).ok());
  EXPECT_TRUE(
      refused(on.synchronize(), StatusCode::invalid_argument, "elementwise_floordiv: y is 0 at position 0"));
}

TEST_F(Gpu, ACopyGivesOnlyItsOwnThreadsRefusalsAndSynchronizeGivesAny) {
  const Tensor table = *full({2, 1}, 7, {}, on);
  const auto look_up = [&](int id) {
    return *lookup_table(*Tensor::from_values({id}, {1}, on), table, {}, on);
  };
  const auto elsewhere = [](const auto& call) { return std::async(std::launch::async, call).get(); };

  const Tensor mine = look_up(5);
  EXPECT_TRUE(elsewhere([&] { return look_up(1).to_host(on).ok(); }));
  EXPECT_TRUE(refused(elsewhere([&] { return on.synchronize(); }), StatusCode::out_of_range, "holds 5"));
  EXPECT_TRUE(elsewhere([&] { return on.synchronize().ok(); }));
  EXPECT_TRUE(refused(mine.to_host(on).status(), StatusCode::out_of_range, "holds 5"));

  elsewhere([&] { return look_up(9); });
  EXPECT_TRUE(refused(on.synchronize(), StatusCode::out_of_range, "holds 9"));
  EXPECT_TRUE(elsewhere([&] { return look_up(0).to_host(on).ok(); }));
  EXPECT_TRUE(on.synchronize().ok());
}

TEST_F(Gpu, NothingComputedFromARefusedCallReachesTheHost) {
  const Tensor table = *full({2, 1}, 7, {}, on);
  const auto ids_of = [&](int id) { return *Tensor::from_sequences<int>({{id}}, {}, on); };
  const Tensor invalid = *lookup_table(ids_of(5), table, {}, on);
  const Tensor valid = *relu(*lookup_table(ids_of(1), table, {}, on), on);
  Tensor given = *full({1, 1}, 0, {}, on);
  ASSERT_TRUE(relu_into(given, invalid, on).ok());
  const Linear layer = *Linear::make(*full({1, 1}, 1), WeightOrder::in_out, {}, on);
  const TensorList computed{invalid,
                            given,
                            *relu(invalid, on),
                            *invalid.clone(on),
                            *reshape(invalid, {1}, on),
                            *layer(invalid, on),
                            *initialize(init::Constant{invalid}, {1, 1}, {}, on)};
  EXPECT_TRUE(refused(sequence_erase(*cast(invalid, DType::int32, on), {1}, on).status(),
                      StatusCode::out_of_range, "holds 5"));

  for (const Tensor& tensor : computed) {
    const auto copy = [&] { return tensor.to_host(on).status(); };
    EXPECT_TRUE(refused(copy(), StatusCode::out_of_range, "holds 5"));
    EXPECT_TRUE(refused(std::async(std::launch::async, copy).get(), StatusCode::out_of_range, "holds 5"));
  }
  EXPECT_TRUE(refused(relu(invalid, on).status(), StatusCode::out_of_range, "holds 5"));
  const Tensor weight = *lookup_table(ids_of(6), table, {}, on);
  EXPECT_TRUE(refused(Linear::make(weight, WeightOrder::in_out, {}, on).status(), StatusCode::out_of_range,
                      "holds 6"));

  EXPECT_EQ(read(valid).values, std::vector<Number>{7});
  ASSERT_TRUE(relu_into(given, valid, on).ok());
  EXPECT_EQ(read(given).values, std::vector<Number>{7});
}

TEST_F(Gpu, InvalidElementsStayRefusedUntilAllAreOverwritten) {
  const Tensor table = *full({2, 1}, 7, {}, on);
  const auto ids_of = [&](int id) { return *Tensor::from_values({0, id}, {2}, on); };
  Tensor out = *lookup_table(ids_of(5), table, {}, on);
  const auto is_still_refused = [&] {
    std::ignore = on.synchronize();
    return refused(out.to_host(on).status(), StatusCode::out_of_range, "holds 5");
  };

  Tensor first_row = *slice(out, 0, {.end = 1}, on);
  ASSERT_TRUE(relu_into(first_row, *full({1, 1}, 3, {}, on), on).ok());
  EXPECT_TRUE(is_still_refused());
  ASSERT_TRUE(lookup_table_into(out, ids_of(6), table, {}, on).ok());
  EXPECT_TRUE(is_still_refused());
  ASSERT_TRUE(lookup_table_into(out, ids_of(1), table, {}, on).ok());
  EXPECT_EQ(read(out).values, (std::vector<Number>{7, 7}));
}

TEST_F(Gpu, EachOfManyChecksKeepsItsOwnOutcome) {
  const Tensor table = *full({2, 1}, 7, {}, on);
  const std::array ids{*Tensor::from_values({1}, {1}, on), *Tensor::from_values({2}, {1}, on)};
  TensorList results;
  for (int call = 0; call < 600; ++call) {
    results.push_back(*lookup_table(ids[call % 300 == 290 ? 1 : 0], table, {}, on));
  }
  EXPECT_TRUE(refused(on.synchronize(), StatusCode::out_of_range, "holds 2"));
  for (int call = 0; call < 600; ++call) EXPECT_EQ(results[call].to_host(on).ok(), call % 300 != 290) << call;
}

TEST_F(Gpu, AForkedChildIsRefusedRatherThanLeftToHang) {
  const Tensor x = *full({2}, 1, {}, on);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const auto is_refused = [](const Status& status) {
      return refused(status, StatusCode::unsupported, "forked");
    };
    _exit(is_refused(x.to_host(on).status()) && is_refused(Context::make({.device = on.device()}).status())
              ? 0
              : 1);
  }
  int outcome = -1;
  waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
}

TEST_F(Gpu, ThreadsShareAContextAndALod) {
  const Tensor x = *tensor_of(batch({3, 600, 0, 40}, 4)).to_device(on);
  std::array<Array, 4> results;
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (Array& result : results) {
    threads.emplace_back([&] {
      for (int turn = 0; turn < 20; ++turn) {
        result = read(*sequence_pool(*sequence_softmax(x, on), PoolType::sum, {}, on));
      }
    });
  }
  threads.clear();
  const Array ones{DType::float32, {4, 4}, {1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1}};
  for (const Array& result : results) EXPECT_TRUE(matches(result, ones, {.ulps = 8}));
}

TEST_F(Gpu, BlocksOfBlocksAreJoined) {
  constexpr std::int64_t square = std::int64_t{256} * 256;
  for (const DType dtype : {DType::float32, DType::bfloat16}) {
    const Array x = batch({square + 1, 5, square, 2 * square + 300}, 1, dtype);
    expect_as_cpu({"sequence_pool", {{"x", x}}, {{"pool_type", "average"}}}, {.ulps = 1, .absolute = 1e-6});
    expect_as_cpu({"sequence_pool", {{"x", x}}, {{"pool_type", "max"}}});
    expect_as_cpu({"sequence_softmax", {{"x", x}}}, {.ulps = dtype == DType::float32 ? 16.0 : 1.0});
  }
}

TEST_F(Gpu, BlocksOfBlocksOfABagAreJoined) {
  const Array ids = random.ragged_ids(DType::int32, {256 * 256 + 1, 5}, 50);
  for (const char* pool_type : {"average", "max"}) {
    expect_as_cpu({"embedding_bag", {{"ids", ids}, {"table", floats({50, 1})}}, {{"pool_type", pool_type}}},
                  {.ulps = 1, .absolute = 1e-6});
  }
}

TEST_F(Gpu, VectorizedGatherAndBilinearWorkInEveryDtype) {
  for (const DType dtype : dtype_of_each_size) {
    for (const DType id_dtype : id_dtypes) {
      expect_as_cpu({"gather",
                     {{"x", random.array(dtype, {2, 3, 32})}, {"index", random.ids(id_dtype, {5}, 3)}},
                     {{"axis", 1}}});
    }
  }
  for (const DType dtype : float_dtypes) {
    expect_as_cpu(initializer_call(init::Bilinear{}, {2, 1, 16, 16}, dtype));
  }
}

TEST_F(Gpu, CrfDecodingWorksAtAndPastTheTagLimitOfOneBlock) {
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t tags : {256, 257}) {
      expect_as_cpu(
          {"crf_decoding",
           {{"x", batch({3, 0, 1}, tags, dtype)}, {"transition", floats({tags + 2, tags}, dtype)}}});
    }
  }
}

TEST_F(Gpu, AnOddTailIsALaunchOfItsOwn) {
  expect_as_cpu({"scale", {{"x", floats({(1 << 20) + 5})}}, {{"scale", 0.3}, {"bias", 0.1}}});
}

TEST_F(Gpu, FloatMathsGivesTheBitsOfTheCpu) {
  const Array x = random.array(DType::float32, {5000}, Values::extreme);
  for (const char* op : {"exp", "log", "tanh", "sigmoid", "sqrt"}) expect_as_cpu({op, {{"x", x}}});
}

TEST_F(Gpu, UniformDrawsAreTheBitsOfTheCpuAndOthersAreClose) {
  for (const DType dtype : float_dtypes) {
    expect_as_cpu(initializer_call(init::Uniform{0.3}, {5000}, dtype));
    expect_as_cpu(initializer_call(init::Normal{}, {5000}, dtype),
                  {.ulps = 4, .absolute = ulp_at(dtype, 0.01)});
    expect_as_cpu(initializer_call(init::TruncatedNormal{.sigma = 1, .low = 3, .high = 9}, {5000}, dtype),
                  {.ulps = 4});
  }
  expect_as_cpu(initializer_call(init::Orthogonal{}, {9, 5}));
}

}  // namespace
}  // namespace raglan::test
