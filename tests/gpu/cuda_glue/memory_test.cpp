// How device memory and pinned memory are allocated, cached and freed.
#include "tests/gpu/cuda_glue/fixture.h"
#include "tests/samples/sample.h"

namespace raglan::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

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

TEST_F(CudaGlue, MemoryIsCachedForItsStreamAndFreedWhenItRunsOut) {
  constexpr std::int64_t half = stand_in::device_bytes / 2 + 1;
  const void* const first = Tensor::empty(DType::uint8, {half}, on)->data();
  EXPECT_EQ(Tensor::empty(DType::uint8, {half + 1000}, on)->data(), first);
  EXPECT_EQ(only("cuMemAlloc_v2", take_calls()).size(), 1);

  const Context other = *Context::make({.device = first_gpu});
  const Tensor held = *Tensor::empty(DType::uint8, {half}, other);
  EXPECT_NE(held.data(), first);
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

/// Records each allocation in order among the driver's calls.
struct RecordingAllocator : Allocator {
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

/// A call that runs out of memory must have written nothing, so it may not allocate after its first write.
void expect_all_memory_is_taken_first(const Variant& variant, const Sizes& sizes, const Context& on) {
  registry::Call call = sample_of(variant, sizes);
  registry::Call on_host = call;
  registry::invoke(variant.callable(), on_host, registry::Form::allocate).throw_if_error();
  call.outputs = on_host.outputs;
  const AddressRanges outputs = move_to_device(variant, call, on);

  const auto recorder = std::make_shared<RecordingAllocator>();
  const Context own = *Context::make({.device = on.device(), .stream = on.stream(), .workspace = recorder});
  take_calls();
  ASSERT_TRUE(registry::invoke(variant.callable(), call, registry::Form::into, own).ok());
  std::ranges::move(take_calls(), std::back_inserter(recorder->calls));
  const auto writes = [&](const Call& made) {
    return std::ranges::any_of(outputs, [&](const auto& range) {
      return std::ranges::any_of(made.addresses,
                                 [&](std::uint64_t at) { return at >= range.first && at < range.second; });
    });
  };
  const std::vector<Call> later(std::ranges::find_if(recorder->calls, writes), recorder->calls.end());
  EXPECT_THAT(functions_in(later), Each(AllOf(Not(HasSubstr("lloc")), Not(HasSubstr("HtoD")))));
}

TEST_F(CudaGlue, NoOperatorTakesMemoryAfterItsFirstWrite) {
  for (const Variant& variant : all_variants()) {
    if (variant.op->form == decl::Form::data_dependent) continue;  // Its output size depends on a kernel.
    SCOPED_TRACE(variant.title);
    expect_all_memory_is_taken_first(variant, {}, on);
    expect_all_memory_is_taken_first(variant, {.lengths = {300, 2}, .dtype = DType::float16, .depth = 2}, on);
    if (variant.attr("axis") != nullptr) {
      expect_all_memory_is_taken_first(variant, {.lengths = {40'001}, .width = 2}, on);
    }
  }
}

}  // namespace
}  // namespace raglan::test
