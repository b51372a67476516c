// Rules that hold for every operator's calls to the driver, checked on each operator's sample.
#include "tests/gpu/cuda_glue/fixture.h"
#include "tests/samples/sample.h"

namespace raglan::test {
namespace {

using testing::HasSubstr;

/// Records each allocation in order among the driver's calls.
struct RecordingAllocator : Allocator {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept override {
    std::ranges::move(take_calls(), std::back_inserter(calls));
    calls.push_back({"allocate"});
    return mock_cuda::make_buffer(0, bytes);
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

bool needs_kernels_to_run(const Variant& variant) {
  return variant.op->form == decl::Form::data_dependent || variant.traits().waits_for_gpu;
}

TEST_F(CudaGlue, NoOperatorTakesMemoryAfterItsFirstWrite) {
  mock_cuda::set_skips_kernels(true);
  for (const Variant& variant : all_variants()) {
    if (needs_kernels_to_run(variant)) continue;
    SCOPED_TRACE(variant.title);
    expect_all_memory_is_taken_first(variant, {}, on);
    expect_all_memory_is_taken_first(variant, {.lengths = {300, 2}, .dtype = DType::float16, .depth = 2}, on);
    if (variant.attr("axis") != nullptr) {
      expect_all_memory_is_taken_first(variant, {.lengths = {40'001}, .width = 2}, on);
    }
  }
}

TEST_F(CudaGlue, ARepeatedCallUploadsNoTableAgain) {
  mock_cuda::set_skips_kernels(true);
  for (const Variant& variant : all_variants()) {
    registry::Call call = sample_of(variant, {.lengths = {300, 0, 2}});
    // What an operator builds from a tensor on the host may have changed since the last call.
    const bool reads_the_host = std::ranges::any_of(call.inputs, [&](const auto& input) {
      return registry::is_on_host(variant.callable().inputs, input.first);
    });
    if (reads_the_host || needs_kernels_to_run(variant)) continue;
    move_to_device(variant, call, on);
    for (int turn = 0; turn < 2; ++turn) {
      take_calls();
      registry::Call fresh = call;
      ASSERT_EQ(registry::invoke(variant.callable(), fresh, registry::Form::allocate, on).message(), "ok");
    }
    EXPECT_EQ(only("cuMemcpyHtoDAsync_v2", take_calls()).size(), 0) << variant.title;
  }
}

}  // namespace
}  // namespace raglan::test
