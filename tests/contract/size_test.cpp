// Tests of sizes that pass 32 bits, a documented limit, or the available memory.
#include <sys/resource.h>

#include <fstream>

#include "runtime/core/refuse.h"
#include "tests/contract/every.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

using registry::Form;

constexpr std::int64_t past_int32 = (std::int64_t{1} << 31) + 1000;

TEST(Size, PastTheLimitOfRowsIsRefused) {
  for_every_operator([](const Variant& variant) {
    for (const decl::Input& input : variant.op->inputs) {
      if (input.kind != decl::Kind::tensor || input.layout != decl::Layout::rows) continue;
      registry::Call call = sample_of(variant);
      auto& tensor = std::get<Tensor>(call.inputs.at(input.name));
      const Tensor original = tensor;
      if (original.rank() == 0) continue;
      Shape shape = original.shape();
      shape[0] = past_int32;
      tensor =
          *Tensor::view(original.mutable_data(), original.dtype(), shape, {.strides = Ints(shape.rank())})
               ->with_lod(*Lod::from_lengths({{past_int32}}));
      EXPECT_TRUE(refused(registry::invoke(variant.callable(), call, Form::allocate), StatusCode::too_large,
                          input.name + " has shape"));
    }
  });
}

// A sanitizer maps terabytes for itself, so these tests cannot limit the address space under one.
#ifndef RAGLAN_SANITIZED
/// The process may map 1 GB more than it has, and is killed after a minute of CPU time.
void cap_this_process() {
  const rlimit minute{60, 60};
  ASSERT_EQ(setrlimit(RLIMIT_CPU, &minute), 0);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * sysconf(_SC_PAGESIZE) + (rlim_t{1} << 30);
  const rlimit memory{bytes, bytes};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &memory), 0);
}

TEST(Size, TerabytesAreRefusedAtOnce) {
  in_a_child([] {
    cap_this_process();
    int refusals = 0;
    for (Sizes sizes : {Sizes{.lengths = Ints(1024, 1024), .width = 1 << 22, .height = 1 << 22},
                        Sizes{.lengths = {1 << 30, 1 << 29}, .width = 1 << 12, .height = 1 << 12}}) {
      sizes.elements = Elements::repeated;
      for_every_variant([&](const Variant& variant) {
        const Status status = guarded("the sample", [&] {
          registry::Call call = sample_of(variant, sizes);
          registry::invoke(variant.callable(), call, Form::allocate, with_threads(1)).throw_if_error();
        });
        EXPECT_TRUE(status.ok() || status.code() == StatusCode::out_of_memory ||
                    status.code() == StatusCode::too_large)
            << status;
        refusals += status.ok() ? 0 : 1;
      });
    }
    EXPECT_GT(refusals, std::ssize(all_variants()));
  });
}

TEST(Size, NoElementsTakeNoTime) {
  in_a_child([] {
    cap_this_process();
    constexpr std::int64_t many = 1 << 20;
    for_every_variant([](const Variant& variant) {
      for (const Ints& shape : {Ints{many, many, many, 0}, Ints{0, many, many}, Ints{many, 0, many, many}}) {
        registry::Call call = sample_of(variant, {.lengths = {}});
        if (!call.inputs.contains("x")) return;
        call.inputs["x"] = *Tensor::empty(DType::float32, shape);
        const Status status =
            registry::invoke(variant.callable(), call, Form::allocate, with_backward_pool());
        EXPECT_NE(status.code(), StatusCode::internal) << status;
      }
    });
  });
}
#endif

// The last sequence lies past 2^31 elements, in the inputs or the outputs, and must give what it does alone.
TEST(Size, SlowTensorsPastInt32Work) {
  constexpr std::int64_t length = 512;
  constexpr std::int64_t width = 128;
  const auto fits_in_memory = [](const Variant& variant) {
    return taking(DType::float16)(variant) && (keeps_sequences_apart(variant) || variant.traits().fills) &&
           !variant.traits().skips_huge_test;
  };
  for_every_operator(fits_in_memory, [&](const Variant& variant) {
    Sizes sizes{.lengths = Ints(past_int32 / (length * width) + 2, length),
                .width = width,
                .dtype = DType::float16,
                .elements = Elements::last_only};
    registry::Call batch = sample_of(variant, sizes);
    sizes.first_sequence = std::ssize(sizes.lengths) - 1;
    sizes.lengths = {length};
    registry::Call alone = sample_of(variant, sizes);
    for (registry::Call* call : {&batch, &alone}) {
      registry::invoke(variant.callable(), *call, Form::allocate).throw_if_error();
    }
    for (const auto& [name, value] : alone.outputs) {
      const Tensor& whole = batch.output<Tensor>(name);
      const auto& part = std::get<Tensor>(value);
      const Tensor end = *slice(whole, 0, {.start = whole.shape()[0] - part.shape()[0]});
      EXPECT_TRUE(matches(read(in_batch_order(variant.output(name), end)),
                          read(in_batch_order(variant.output(name), part))))
          << name;
    }
  });
}

}  // namespace
}  // namespace raglan::test
