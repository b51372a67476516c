// What the library asks of CUDA's driver, as the stand-in records it.
#include <gmock/gmock.h>
#include <raglan/c_api.h>
#include <raglan/raglan.h>

#include <bit>
#include <set>
#include <thread>

#include "runtime/device/cuda_api.h"
#include "tests/gpu/stand_in/stand_in.h"
#include "tests/samples/sample.h"

namespace raglan::test {
namespace {

using stand_in::Call;
using stand_in::take_calls;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Device first_gpu{DeviceKind::cuda, 0};
constexpr Device second_gpu{DeviceKind::cuda, 1};
constexpr int illegal_address = 700;

std::set<std::string> functions_in(const std::vector<Call>& calls) {
  std::set<std::string> functions;
  for (const Call& call : calls) functions.insert(call.function);
  return functions;
}

std::vector<Call> only(const std::string& function, std::vector<Call> calls) {
  std::erase_if(calls, [&](const Call& call) { return call.function != function; });
  return calls;
}

std::string message(const auto& result) { return std::string(result.status().message()); }

Tensor batch_on(const Context& on, IntList lengths, std::int64_t width, DType dtype = DType::float32) {
  const Lod lod = *Lod::from_lengths({lengths});
  return *Tensor::empty({dtype, Shape({lod.rows(), width}), lod}, on);
}

/// One call of each way in which operators reach the GPU.
class Operators {
 public:
  explicit Operators(const Context& on)
      : on_(on), x_(batch_on(on, {3, 0, 40, 70'000}, 4)), ids_(*Tensor::empty(DType::int64, {9}, on)) {}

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

/// Each test must leave nothing behind, and break none of the driver's rules.
class CudaGlue : public testing::Test {
 protected:
  void TearDown() override {
    context.reset();
    EXPECT_EQ(stand_in::live_objects(), 0);
    EXPECT_EQ(stand_in::context_depth(), 0);
    EXPECT_THAT(stand_in::take_violations(), IsEmpty());
    take_calls();
  }

  void* stream = stand_in::make_stream(0);
  std::optional<Context> context = *Context::make({.device = first_gpu, .stream = stream});
  const Context& on = *context;
};

TEST_F(CudaGlue, ListsTheDevicesAndRefusesOthers) {
  const std::vector<DeviceInfo> all = *devices(DeviceKind::cuda);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[1].device, second_gpu);
  EXPECT_EQ(all[1].name, "Second");
  EXPECT_EQ(all[1].memory_bytes, stand_in::device_bytes);
  EXPECT_THAT(message(Context::make({.device = {DeviceKind::cuda, 2}})),
              HasSubstr("cuda:2 is not available: this machine has 2"));
  EXPECT_THAT(message(Context::make({.device = second_gpu, .stream = stream})),
              HasSubstr("not in the primary context of cuda:1"));
  EXPECT_THAT(
      message(Context::make({.device = first_gpu, .stream = std::bit_cast<void*>(std::uintptr_t{2})})),
      HasSubstr("per-thread"));
}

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
  EXPECT_EQ(stand_in::last_register_cap(), gpu::cuda::register_cap);
}

TEST_F(CudaGlue, ALaunchGetsTheCallersOwnMemory) {
  auto* const mine = static_cast<float*>(stand_in::make_buffer(0, 4000));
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

TEST_F(CudaGlue, AnUploadKeepsItsOwnCopyUntilTheStreamIsPastIt) {
  TensorList uploaded;
  for (const float value : {1.F, 2.F, 3.F}) uploaded.push_back(*Tensor::from_values({value}, {1}, on));
  EXPECT_EQ(only("cuMemHostAlloc", take_calls()).size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_EQ((*uploaded[i].to_host(on)->values<float>())[0], i + 1);
  ASSERT_TRUE(Tensor::from_values({4.F}, {1}, on).ok());
  EXPECT_THAT(only("cuMemHostAlloc", take_calls()), IsEmpty());
}

TEST_F(CudaGlue, PinnedMemoryIsBoundedAndCanBeReleased) {
  const Tensor large = *full({4 << 20}, 1);
  for (int turn = 0; turn < 18; ++turn) ASSERT_TRUE(large.to_device(on).ok());
  EXPECT_EQ(only("cuMemHostAlloc", take_calls()).size(), 16);
  ASSERT_TRUE(on.synchronize().ok());
  on.release_cached_memory();
  EXPECT_EQ(stand_in::live_objects(), 0);
}

TEST_F(CudaGlue, MemoryIsKeptForItsStreamAndFreedWhenItRunsOut) {
  constexpr std::int64_t half = stand_in::device_bytes / 2 + 1;
  const void* const first = Tensor::empty(DType::uint8, {half}, on)->data();
  EXPECT_EQ(Tensor::empty(DType::uint8, {half + 1000}, on)->data(), first);
  EXPECT_EQ(only("cuMemAlloc_v2", take_calls()).size(), 1);

  const Context other = *Context::make({.device = first_gpu});
  const Tensor kept = *Tensor::empty(DType::uint8, {half}, other);
  EXPECT_NE(kept.data(), first);
  EXPECT_EQ(only("cuMemFree_v2", take_calls()).size(), 1);
  EXPECT_EQ(Tensor::empty(DType::uint8, {half}, on).status().code(), StatusCode::out_of_memory);

  ASSERT_TRUE(full({10}, 1, {}, on).ok());
  on.release_cached_memory();
  EXPECT_EQ(stand_in::live_objects(), 1);
}

TEST_F(CudaGlue, ATensorOutlivesItsContext) {
  const Tensor x = *Tensor::from_values({5.F}, {1}, on);
  context.reset();
  EXPECT_THAT(only("cuMemFree_v2", take_calls()), IsEmpty());
  EXPECT_EQ((*x.to_host(*Context::make({.device = first_gpu, .stream = stream}))->values<float>())[0], 5);
}

TEST_F(CudaGlue, TheCallersAllocatorGivesResultsAndScratch) {
  struct Counting : Allocator {
    void* allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept override {
      ++live, ++made;
      return stand_in::make_buffer(0, bytes);
    }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {
      --live;
    }
    int live = 0, made = 0;
  };
  const auto mine = std::make_shared<Counting>();
  const Context with_mine = *Context::make({.device = first_gpu, .allocator = mine});
  const Tensor out = *clip_by_norm(*full({10}, 1, {}, with_mine), 1, with_mine);
  EXPECT_GT(mine->made, 2);
  EXPECT_EQ(mine->live, 1);
  EXPECT_THAT(only("cuMemAlloc_v2", take_calls()), IsEmpty());
}

TEST_F(CudaGlue, GridsStayInRangeAndFollowTheRows) {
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
  EXPECT_EQ(pooled({8'192'000}), 1000 + 4 + 1) << "a long one is cut among many";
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

TEST_F(CudaGlue, ThreadsShareDevicesStreamsAndLods) {
  const Lod lod = *Lod::from_lengths({{5, 300}});
  const std::array contexts{on, *Context::make({.device = first_gpu}),
                            *Context::make({.device = second_gpu})};
  take_calls();
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&lod, &mine = contexts[i % 3]] {
      for (int turn = 0; turn < 50; ++turn) {
        EXPECT_EQ(message(sequence_pool(*Tensor::empty({DType::float32, Shape({305}), lod}, mine),
                                        PoolType::max, {}, mine)),
                  "ok");
      }
      EXPECT_EQ(stand_in::context_depth(), 0);
    });
  }
  threads.clear();
  EXPECT_EQ(only("cuMemcpyHtoDAsync_v2", take_calls()).size(), 2 * contexts.size())
      << "offsets and teams, once a stream";
  EXPECT_THAT(message(relu(batch_on(on, {1}, 1), contexts[2])),
              HasSubstr("x is on device cuda:0, but the call runs on cuda:1"));
}

TEST_F(CudaGlue, AFailureOfTheDriverIsAStatusAndTheNextCallWorks) {
  DType dtype = DType::float32;
  for (const char* function : {"cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel",
                               "cuMemHostAlloc", "cuMemcpyHtoDAsync_v2", "cuEventCreate", "cuEventRecord"}) {
    const Context fresh = *Context::make({.device = second_gpu});
    const Tensor x = batch_on(fresh, {1, 2}, 3, std::exchange(dtype, DType::float64));
    stand_in::fail_next(function, illegal_address);
    const Status status = sequence_pool(x, PoolType::min, {}, fresh).status();
    EXPECT_EQ(status.code(), StatusCode::device_error);
    EXPECT_EQ(status.message(),
              "sequence_pool: " + std::string(function) + " failed: it was told to (CUDA_ERROR_STAND_IN)");
    EXPECT_EQ(message(sequence_pool(x, PoolType::min, {}, fresh)), "ok");
  }
  stand_in::fail_next("cuMemAlloc_v2", illegal_address);
  EXPECT_THAT(message(full({1 << 20}, 1, {}, on)), HasSubstr("cuMemAlloc_v2 failed"));
  stand_in::fail_next("cuStreamSynchronize", illegal_address);
  EXPECT_EQ(on.synchronize().code(), StatusCode::device_error);
}

TEST_F(CudaGlue, AStreamThatIsBeingCapturedIsRefusedBeforeAnyWork) {
  const Tensor x = *full({2}, 1, {}, on);
  take_calls();
  stand_in::set_capturing(stream, true);
  for (const Status& status : {relu(x, on).status(), x.clone(on).status(), x.to_host(on).status(),
                               Tensor::from_values({1.F}, {1}, on).status(), on.synchronize()}) {
    EXPECT_EQ(status.code(), StatusCode::unsupported);
    EXPECT_THAT(std::string(status.message()), HasSubstr("CUDA graph"));
  }
  EXPECT_THAT(functions_in(take_calls()), ElementsAre("cuStreamIsCapturing"));
  stand_in::set_capturing(stream, false);
}

TEST_F(CudaGlue, AnotherStreamWaitsForATensorEvenOnceItsOwnIsGone) {
  const Context other = *Context::make({.device = first_gpu, .stream = stand_in::make_stream(0)});
  const Tensor early = *Tensor::from_values({5.F}, {1}, on);
  EXPECT_EQ((*early.clone(other)->to_host(other)->values<float>())[0], 5);

  const Tensor late = *Tensor::from_values({6.F}, {1}, on);
  stand_in::fail_next_check();
  const Tensor spoiled = *lookup_table(*Tensor::empty(DType::int32, {1}, on), batch_on(on, {1}, 1), {}, on);
  context.reset();
  stand_in::destroy_stream(stream);
  const Tensor copy = *late.to_host(other);
  EXPECT_EQ((*copy.values<float>())[0], 6);
  EXPECT_EQ(spoiled.to_host(other).status().code(), StatusCode::out_of_range);
}

TEST_F(CudaGlue, MemoryIsNotUsedAgainWhileAnotherStreamReadsIt) {
  const Context other = *Context::make({.device = first_gpu, .stream = stand_in::make_stream(0)});
  Tensor x = *Tensor::from_values({5.F}, {1}, on);
  const void* const address = x.data();
  const Tensor copy = *x.clone(other);
  x = Tensor();
  EXPECT_NE(Tensor::empty(DType::float32, {1}, on)->data(), address);

  const auto layer_and_result = [&] {
    return *(*Linear::make(*full({1000, 1000}, 1), WeightOrder::in_out, {}, on))(batch_on(other, {1}, 1000),
                                                                                 other);
  };
  const Tensor result = layer_and_result();
  take_calls();
  const std::array same_size{*Tensor::empty(DType::float32, {1000, 1000}, on),
                             *Tensor::empty(DType::float32, {1000, 1000}, on)};
  EXPECT_EQ(only("cuMemAlloc_v2", take_calls()).size(), 1)
      << "the weights' upload is free, but not the layer";
  EXPECT_TRUE(other.synchronize().ok());
}

/// Notes the calls so far, and then its own.
struct NotingAllocator : Allocator {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept override {
    std::ranges::move(take_calls(), std::back_inserter(calls));
    calls.push_back({"allocate"});
    return stand_in::make_buffer(0, bytes);
  }
  void deallocate(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {}

  std::vector<Call> calls;
};

using AddressRanges = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

/// Replaces the call's tensors by empty ones on the device, and returns the addresses of its outputs.
AddressRanges move_to_device(const Variant& variant, registry::Call& call, const Context& on) {
  AddressRanges outputs;
  for (const bool is_output : {false, true}) {
    for (auto& [name, value] : is_output ? call.outputs : call.inputs) {
      if (registry::is_on_host(is_output ? variant.callable().outputs : variant.callable().inputs, name)) {
        continue;
      }
      TensorList tensors = tensors_in(value);
      for (Tensor& tensor : tensors) {
        tensor = *Tensor::empty(tensor.spec(), on);
        const auto first = std::bit_cast<std::uint64_t>(tensor.data());
        if (is_output) outputs.emplace_back(first, first + tensor.elements() * size_of(tensor.dtype()));
      }
      if (std::holds_alternative<Tensor>(value)) value = tensors[0];
      if (std::holds_alternative<TensorList>(value)) value = tensors;
    }
  }
  return outputs;
}

/// Running out of memory may leave nothing half written, so no call may ask for any once it has written.
void expect_all_memory_is_taken_first(const Variant& variant, const Sizes& sizes, const Context& on) {
  registry::Call call = sample_of(variant, sizes);
  registry::Call on_host = call;
  registry::invoke(variant.callable(), on_host, registry::Form::allocate).throw_if_error();
  call.outputs = on_host.outputs;
  const AddressRanges outputs = move_to_device(variant, call, on);

  const auto noting = std::make_shared<NotingAllocator>();
  const Context own = *Context::make({.device = on.device(), .stream = on.stream(), .workspace = noting});
  take_calls();
  ASSERT_TRUE(registry::invoke(variant.callable(), call, registry::Form::into, own).ok());
  std::ranges::move(take_calls(), std::back_inserter(noting->calls));
  const auto writes = [&](const Call& made) {
    return std::ranges::any_of(outputs, [&](const auto& range) {
      return std::ranges::any_of(made.addresses,
                                 [&](std::uint64_t at) { return at >= range.first && at < range.second; });
    });
  };
  const std::vector<Call> later(std::ranges::find_if(noting->calls, writes), noting->calls.end());
  EXPECT_THAT(functions_in(later), Each(AllOf(Not(HasSubstr("lloc")), Not(HasSubstr("HtoD")))));
}

TEST_F(CudaGlue, NoOperatorTakesMemoryAfterItsFirstWrite) {
  for (const Variant& variant : all_variants()) {
    if (variant.op->form == decl::Form::data_dependent) continue;  // Its size needs a kernel's result.
    SCOPED_TRACE(variant.title);
    expect_all_memory_is_taken_first(variant, {}, on);
    expect_all_memory_is_taken_first(variant, {.lengths = {300, 2}, .dtype = DType::float16, .depth = 2}, on);
    if (variant.attr("axis") != nullptr) {
      expect_all_memory_is_taken_first(variant, {.lengths = {40'001}, .width = 2}, on);
    }
  }
}

TEST_F(CudaGlue, TheCInterfaceTakesAStreamAndCudaTensors) {
  std::int32_t count = 0;
  ASSERT_EQ(raglan_device_count(&count, kDLCUDA), RAGLAN_OK);
  EXPECT_EQ(count, 2);
  raglan_context_options options = RAGLAN_CONTEXT_OPTIONS;
  options.device = {kDLCUDA, 0};
  options.stream = stream;
  raglan_context* c_context = nullptr;
  ASSERT_EQ(raglan_context_make(&c_context, &options), RAGLAN_OK);

  std::int64_t size = 8;
  const DLTensor dl{stand_in::make_buffer(0, 64), {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, &size, nullptr, 32};
  raglan_tensor* x = nullptr;
  raglan_tensor* out = nullptr;
  raglan_tensor* on_host = nullptr;
  ASSERT_EQ(raglan_tensor_view(&x, &dl, nullptr, true), RAGLAN_OK);
  EXPECT_EQ(raglan_relu(&out, x, nullptr), RAGLAN_INVALID_ARGUMENT);
  ASSERT_EQ(raglan_relu(&out, x, c_context), RAGLAN_OK);
  EXPECT_THAT(take_calls(),
              Contains(AllOf(Field(&Call::kernel, HasSubstr("relu")), Field(&Call::stream, stream))));
  EXPECT_EQ(raglan_tensor_dl(out).device.device_type, kDLCUDA);
  ASSERT_EQ(raglan_tensor_to_host(&on_host, out, c_context), RAGLAN_OK);
  EXPECT_EQ(raglan_tensor_dl(on_host).device.device_type, kDLCPU);
  EXPECT_EQ(raglan_tensor_copy_from(out, on_host, c_context), RAGLAN_OK);
  EXPECT_EQ(raglan_context_synchronize(c_context), RAGLAN_OK);
  for (raglan_tensor* tensor : {x, out, on_host}) raglan_tensor_free(tensor);
  raglan_context_free(c_context);
}

}  // namespace
}  // namespace raglan::test
