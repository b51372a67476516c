// What operators launch: the driver calls, the arguments and the sizes of the grids.
#include "runtime/device/cuda_api.h"
#include "tests/gpu/cuda_glue/fixture.h"

namespace raglan::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Makes one call for each way in which operators reach the GPU.
class Operators {
 public:
  explicit Operators(const Context& on)
      : on_(on), x_(batch_on(on, {3, 0, 40, 70'000}, 4)), ids_(*full({9}, 1, {.dtype = DType::int64}, on)) {}

  void run() const {
    const Tensor across = *transpose(x_, {1, 0}, on_);
    for (const Result<Tensor>& result :
         {elementwise_add(x_, x_, {}, on_), clip_by_norm(across, 1, on_),
          elementwise_div(ids_, ids_, {}, on_), lookup_table(ids_, x_, {}, on_),
          sequence_pool(x_, PoolType::average, {}, on_), sequence_last_step(x_, on_),
          sequence_softmax(x_, on_), reorder_lod_tensor_by_rank(x_, table_, on_),
          array_to_lod_tensor(*lod_tensor_to_array(x_, table_, on_), table_, on_), full({5}, 1, {}, on_),
          initialize(init::TruncatedNormal{}, {128}, {}, on_),
          initialize(init::Bilinear{}, {2, 1, 4, 4}, {}, on_)}) {
      EXPECT_EQ(message(result), "ok");
    }
  }

 private:
  const Context& on_;
  Tensor x_, ids_;
  RankTable table_ = *lod_rank_table(x_);
};

TEST_F(CudaGlue, TheFirstCallsNeverWaitAndLaterOnesOnlyLaunch) {
  const Operators operators(on);
  take_calls();
  operators.run();
  const std::vector<Call> first = take_calls();
  EXPECT_THAT(functions_in(first), Each(AllOf(Not(HasSubstr("Synchronize")), Not(HasSubstr("DtoH")),
                                              Not(HasSubstr("Free")), Not(HasSubstr("pageable")))));
  EXPECT_THAT(only("cuMemcpyHtoDAsync_v2", first), AllOf(Not(IsEmpty()), Each(Field(&Call::stream, stream))));

  operators.run();
  const std::vector<Call> again = take_calls();
  EXPECT_THAT(functions_in(again),
              ElementsAre("cuLaunchKernel", "cuMemcpyDtoDAsync_v2", "cuStreamIsCapturing"));
  EXPECT_THAT(again, Each(AllOf(Field(&Call::stream, stream), Field(&Call::device, 0))));
  EXPECT_EQ(mock_cuda::last_register_cap(), gpu::cuda::register_cap);
}

TEST_F(CudaGlue, ALaunchGetsTheCallersOwnMemory) {
  auto* const mine = static_cast<float*>(mock_cuda::make_buffer(0, 4000));
  Tensor view = *Tensor::view(mine + 100, {900}, {.device = first_gpu});
  take_calls();
  ASSERT_TRUE(relu_into(view, view, on).ok());
  const std::vector<Call> calls = take_calls();
  EXPECT_THAT(functions_in(calls), Each(Not(HasSubstr("Mem"))));
  EXPECT_THAT(only("cuLaunchKernel", calls),
              ElementsAre(Field(&Call::addresses,
                                AllOf(Not(IsEmpty()), Each(std::bit_cast<std::uint64_t>(mine + 100))))));

  float on_host = 0;
  EXPECT_THAT(message(Tensor::view(&on_host, {1}, {.device = first_gpu})),
              HasSubstr("not in the memory of device cuda:0"));
  EXPECT_THAT(message(Tensor::view(mine, {1}, {.device = second_gpu})),
              HasSubstr("not in the memory of device cuda:1"));
}

TEST_F(CudaGlue, GridsStayInRangeAndFollowTheRows) {
  mock_cuda::set_skips_kernels(true);
  constexpr std::int64_t most = (std::int64_t{1} << 31) - 1;
  const auto blocks_of = [&](const Result<Tensor>& result) {
    EXPECT_EQ(message(result), "ok");
    std::int64_t blocks = 0;
    for (const Call& call : only("cuLaunchKernel", take_calls())) {
      EXPECT_LE(call.block[0] * call.block[1] * call.block[2], 256) << call.kernel;
      blocks += call.grid[0];
    }
    return blocks;
  };
  EXPECT_EQ(blocks_of(full({(std::int64_t{1} << 35) + 5}, 1, {.dtype = DType::uint8}, on)), (1 << 23) + 1);
  EXPECT_GT(blocks_of(initialize(init::Uniform{}, {3, most}, {.dtype = DType::float16}, on)), 0);
  EXPECT_GT(blocks_of(sequence_pool(batch_on(on, {2}, most, DType::float16), PoolType::max, {}, on)), 0);
  EXPECT_GT(blocks_of(sequence_softmax(batch_on(on, {most}, 1, DType::float16), on)), 0);
  EXPECT_GT(blocks_of(lookup_table(*Tensor::empty(DType::int32, {3, most}, on),
                                   batch_on(on, {2}, 1, DType::uint8), {}, on)),
            0);
  EXPECT_EQ(blocks_of(relu(batch_on(on, {0}, 3), on)), 0);

  const auto pooled = [&](IntList lengths) {
    return blocks_of(sequence_pool(batch_on(on, lengths, 1), PoolType::sum, {}, on));
  };
  EXPECT_EQ(pooled(std::vector<std::int64_t>(256'000, 2)), 1000) << "short sequences share a block";
  EXPECT_EQ(pooled({8'192'000}), 1000 + 4 + 1) << "a long sequence is split among many blocks";
}

TEST_F(CudaGlue, CrfDecodingLaunchesNoMoreForALongerSequence) {
  const auto launches = [&](std::int64_t length) {
    const Tensor x = batch_on(on, {length, 2}, 9);
    take_calls();
    EXPECT_EQ(message(crf_decoding(x, *Tensor::empty(DType::float32, {11, 9}, on), {}, on)), "ok");
    return only("cuLaunchKernel", take_calls()).size();
  };
  EXPECT_EQ(launches(500), launches(2));
}

TEST_F(CudaGlue, SoftmaxTakesNothingForEmptySequencesAndNoScratchForShortOnes) {
  std::vector<std::int64_t> lengths(100'000);
  std::fill_n(lengths.begin(), 80, 1);
  const Tensor x = batch_on(on, lengths, 4096);
  Tensor out = *Tensor::empty(x.spec(), on);
  take_calls();
  ASSERT_TRUE(sequence_softmax_into(out, x, on).ok());
  const std::vector<Call> calls = take_calls();
  EXPECT_THAT(only("cuMemAlloc_v2", calls), Each(Field(&Call::bytes, testing::Le(4096 * sizeof(float)))));
  EXPECT_THAT(only("cuLaunchKernel", calls),
              ElementsAre(Field(&Call::grid, ElementsAre(80 * 1024 / 256, 1, 1))));
}

}  // namespace
}  // namespace raglan::test
