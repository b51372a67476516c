// What holds for every declared gradient.
#include "tests/support/gradients.h"

#include <cmath>
#include <deque>
#include <set>

#include "tests/contract/every.h"
#include "tests/support/guarded.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

bool has_gradient(const Variant& variant) {
  const auto dtype = variant.attrs.find("dtype");
  const bool gives_integers =
      dtype != variant.attrs.end() &&
      !is_float(dtype_named(std::get<std::string>(dtype->second)).value_or(DType::float32));
  return variant.op->gradient.exists() && !gives_integers;
}

Filter with_gradient_in(DType dtype) {
  return [dtype](const Variant& variant) { return has_gradient(variant) && taking(dtype)(variant); };
}

/// A sample whose output is in the dtype of its inputs, and whose function is defined at every element.
Case smooth_case(const Variant& variant, Sizes sizes) {
  sizes.elements = Elements::realistic;
  // With gates that are not bounded, a state grows past any tolerance within a few steps.
  if (variant.attr("gate_activation") != nullptr) {
    for (auto& length : sizes.lengths) length = std::min<std::int64_t>(length, 3);
  }
  Case call = case_of(variant, sizes);
  if (variant.attr("dtype") != nullptr) call.attrs["dtype"] = name(sizes.dtype);
  if (variant.traits().math == decl::Math::power) {
    Array& base = arrays_of(call, "x")[0];
    base = mapped(base, base.dtype, [](Number value) { return std::abs(value) + 0.25; });
  }
  return call;
}

TensorList gradients_in(const registry::Call& call) {
  TensorList all;
  for (const auto& [name, value] : call.input_grads) {
    std::ranges::copy(tensors_in(value), std::back_inserter(all));
  }
  return all;
}

TensorList gradients_of(const Case& call, const Context& context = tested_context()) {
  return gradients_in(differentiated(call.op, call_of(call), context));
}

/// Runs only the backward pass of a call that has been `differentiated`.
Result<TensorList> backward_again(const Variant& variant, registry::Call call) {
  call.input_grads.clear();
  const Status status = registry::invoke(variant.callable(), call, registry::Form::backward);
  return status ? Result(gradients_in(call)) : status;
}

void for_each_tensor(std::map<std::string, registry::Value>& values, const auto& change) {
  for (auto& [name, value] : values) {
    if (auto* tensor = std::get_if<Tensor>(&value)) change(name, *tensor);
    if (auto* list = std::get_if<TensorList>(&value)) {
      for (auto& tensor : *list) change(name, tensor);
    }
  }
}

// The operators that take only `float32` are checked against plain loops, in their own tests.
TEST(Gradients, MatchFiniteDifferences) {
  for_every_variant(with_gradient_in(DType::float64), [](const Variant& variant) {
    for (Sizes sizes : {Sizes{},
                        {.lengths = {9, 0, 1, 20}, .width = 37, .height = 18, .id_dtype = DType::int32},
                        {.lengths = {4, 11}, .width = 1, .height = 1, .rank = 3, .depth = 2}}) {
      SCOPED_TRACE(sizes.width);
      sizes.dtype = DType::float64;
      expect_true_gradients(smooth_case(variant, sizes), 1e-6);
    }
  });
}

TEST(Gradients, InEveryDtypeAreThoseOfFloat64WithinRounding) {
  for (const auto& [dtype, relative] :
       {std::pair(DType::float32, 1e-5), {DType::float16, 1e-2}, {DType::bfloat16, 5e-2}}) {
    SCOPED_TRACE(name(dtype));
    for_every_variant(
        with_gradient_in(DType::float64), [&, dtype = dtype, relative = relative](const Variant& variant) {
          const Case call =
              smooth_case(variant, {.lengths = {3, 0, 9}, .width = 19, .height = 17, .dtype = dtype});
          const TensorList actual = gradients_of(call);
          const TensorList exact = gradients_of(with_floats_as(DType::float64, call), Context::shared());
          ASSERT_EQ(actual.size(), exact.size());
          for (std::size_t i = 0; i < exact.size(); ++i) {
            const Array expected = mapped(read(exact[i]), dtype, std::identity());
            Number largest = 1;
            for (const Number value : expected.values) {
              largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
            }
            EXPECT_TRUE(matches(read(actual[i]), expected, {.ulps = 1, .absolute = relative * largest}));
          }
        });
  }
}

void expect_as_on_cpu(const Case& call) {
  const TensorList on_gpu = gradients_of(call);
  const TensorList on_cpu = gradients_of(call, Context::shared());
  ASSERT_EQ(on_gpu.size(), on_cpu.size());
  for (std::size_t i = 0; i < on_cpu.size(); ++i) {
    EXPECT_TRUE(matches(read(on_gpu[i]), read(on_cpu[i]), {.ulps = 256, .absolute = 1e-4}));
  }
}

// One width fills whole vectors, and the other does not.
TEST(Gradients, OnAGpuAgreeWithTheCpu) {
  if (!tests_gpu()) GTEST_SKIP() << "RAGLAN_TEST_DEVICE names no GPU";
  for_every_variant(has_gradient, [](const Variant& variant) {
    for (const std::int64_t width : {7, 8}) {
      expect_as_on_cpu(smooth_case(variant, {.lengths = {1, 0, 4}, .width = width}));
    }
  });
}

// Oclgrind runs this test, which launches each kernel of the gradients in as few calls as it can.
TEST(Gradients, OnAGpuAgreeWithTheCpuOnTinySamples) {
  if (!tests_gpu()) GTEST_SKIP() << "RAGLAN_TEST_DEVICE names no GPU";
  const auto check = [](const Variant& variant) {
    expect_as_on_cpu(smooth_case(variant, {.lengths = {1, 0, 2}, .width = 3, .height = 2}));
  };
  for_every_operator(has_gradient, check);
  for_every_variant([](const Variant& variant) { return variant.name() == "gelu"; }, check);
  // A sample has every optional input, and attention has another kernel for a call with no bias.
  for_every_operator([](const Variant& variant) { return variant.name() == "sequence_attention"; },
                     [](const Variant& variant) {
                       Case call = smooth_case(variant, {.lengths = {2}, .width = 3, .height = 2});
                       call.inputs.erase("position_bias");
                       expect_as_on_cpu(call);
                     });
}

TEST(Gradients, HaveTheSpecsOfTheirInputsAndMemoryOfTheirOwn) {
  for_every_variant(has_gradient, [](const Variant& variant) {
    for (const Sizes& sizes :
         {Sizes{}, {.lengths = {}}, {.lengths = {0, 0}}, {.width = 0}, {.height = 0}, {.depth = 2}}) {
      const Case given = smooth_case(variant, sizes);
      if (!results_of(given)) continue;
      registry::Call call = differentiated(variant.name(), call_of(given));
      std::set<const void*> addresses{nullptr};
      for (auto* values : {&call.inputs, &call.outputs, &call.output_grads}) {
        for_each_tensor(*values,
                        [&](const std::string&, const Tensor& tensor) { addresses.insert(tensor.data()); });
      }
      for (const auto& [name, value] : call.input_grads) {
        EXPECT_TRUE(std::ranges::equal(tensors_in(value), tensors_in(call.inputs.at(name)), {}, &Tensor::spec,
                                       &Tensor::spec))
            << name;
        for (const Tensor& gradient : tensors_in(value)) {
          EXPECT_TRUE(gradient.elements() == 0 || addresses.insert(gradient.data()).second) << name;
        }
      }
    }
  });
}

TEST(Gradients, ThreadsChangeNoBit) {
  if (tests_gpu()) GTEST_SKIP() << "it runs on the CPU";
  for_every_variant(has_gradient, [](const Variant& variant) {
    registry::Call call = sample_of(variant, large_sizes());
    if (variant.attr("dtype") != nullptr) call.attrs["dtype"] = "float32";
    call = differentiated(variant.name(), call, with_threads(1));
    const TensorList alone = gradients_in(call);
    for (const Context& context : {with_threads(2), with_backward_pool()}) {
      registry::invoke(variant.callable(), call, registry::Form::backward, context).throw_if_error();
      EXPECT_TRUE(std::ranges::equal(gradients_in(call), alone, same_bits)) << context.threads();
    }
  });
}

TEST(Gradients, ReadOnlyWhatTheyDeclareWithAnyStrides) {
  if (tests_gpu()) GTEST_SKIP() << "it runs on the CPU";
  for_every_variant(has_gradient, [](const Variant& variant) {
    registry::Call call =
        differentiated(variant.name(), call_of(smooth_case(variant, {})), Context::shared());
    const TensorList expected = gradients_in(call);
    registry::Call without_outputs = call;
    without_outputs.outputs.clear();
    EXPECT_TRUE(std::ranges::equal(*backward_again(variant, without_outputs), expected, same_bits));

    std::deque<Guarded> copies;
    const auto spread_out = [&](const std::string& /*name*/, Tensor& tensor) {
      const Tensor& copy = copies.emplace_back(tensor.spec(), Layout::every_other).tensor();
      copy.copy_from(tensor).throw_if_error();
      tensor = *copy.with_lod(tensor.lod());
    };
    for_each_tensor(call.inputs, [&](const std::string& name, Tensor& tensor) {
      const bool is_needed = std::ranges::count(variant.op->gradient.needs, name, &decl::Need::name) != 0;
      if (is_float(tensor.dtype()) && !is_needed) tensor = *fill(tensor, nan);
    });
    for (auto* values : {&call.inputs, &call.outputs, &call.output_grads}) {
      for_each_tensor(*values, spread_out);
    }
    EXPECT_TRUE(std::ranges::equal(*backward_again(variant, call), expected, same_bits));
  });
}

/// A tensor like `like` on the tested device, whose elements all share one address.
Tensor one_element_repeated(const Tensor& like, double value) {
  const auto one = std::make_shared<Tensor>(*full({1}, value, {.dtype = like.dtype()}, tested_context()));
  return *Tensor::view(one->mutable_data(), like.dtype(), like.shape(),
                       {.strides = Ints(like.rank()), .owner = one, .device = one->device()});
}

// PyTorch passes such a gradient after `sum()`, and the elementwise kernels have a branch for it.
TEST(Gradients, TakeAnOutputGradientThatRepeatsOneElement) {
  static constexpr double value = 0.375;
  const Context& context = tested_context();
  for (const DType dtype : {DType::float32, DType::float64}) {
    for_every_variant(with_gradient_in(dtype), [&](const Variant& variant) {
      const Case given = smooth_case(variant, {.lengths = {1, 0, 3}, .width = 8, .dtype = dtype});
      registry::Call dense = differentiated(variant.name(), call_of(given));
      registry::Call repeated = dense;
      for_each_tensor(repeated.output_grads,
                      [](const std::string&, Tensor& g) { g = one_element_repeated(g, value); });
      for_each_tensor(dense.output_grads, [](const std::string&, Tensor& g) { g = *fill(g, value); });
      for (registry::Call* call : {&dense, &repeated}) {
        call->input_grads.clear();
        registry::invoke_from_host(variant.callable(), *call, context).throw_if_error();
      }
      EXPECT_TRUE(std::ranges::equal(gradients_in(repeated), gradients_in(dense), same_bits));
    });
  }
}

TEST(Gradients, OfAnotherShapeOrDtypeAreRefused) {
  for_every_operator(has_gradient, [](const Variant& variant) {
    const registry::Call call =
        differentiated(variant.name(), call_of(smooth_case(variant, {})), Context::shared());
    const auto with_changed = [&](const auto& change) {
      registry::Call changed = call;
      for_each_tensor(changed.output_grads,
                      [&](const std::string&, Tensor& tensor) { tensor = *change(tensor); });
      return backward_again(variant, changed).status();
    };
    EXPECT_TRUE(refused(with_changed([](const Tensor& g) { return cast(g, DType::float16); }),
                        StatusCode::invalid_dtype, "_grad has dtype float16"));
    EXPECT_TRUE(refused(with_changed([](const Tensor& g) { return reshape(g, {1, 1, 1, 1, g.elements()}); }),
                        StatusCode::invalid_shape, "_grad has shape"));
    registry::Call none = call;
    none.output_grads.clear();
    EXPECT_TRUE(refused(backward_again(variant, none).status(), StatusCode::invalid_argument,
                        "no gradient is given"));
  });
}

TEST(Gradients, RefuseAnIndexOutOfRange) {
  const auto takes_indices = [](const Variant& variant) {
    return has_gradient(variant) && std::ranges::any_of(variant.op->inputs, [](const decl::Input& input) {
             return input.dtypes == decl::id_types && input.place == decl::Place::device;
           });
  };
  for_every_variant(takes_indices, [](const Variant& variant) {
    for (const std::int64_t bad : {std::int64_t{1} << 32, std::int64_t{-1000}}) {
      registry::Call call = differentiated(variant.name(), sample_of(variant), Context::shared());
      for_each_tensor(call.inputs, [&](const std::string&, Tensor& tensor) {
        if (tensor.dtype() == DType::int64) tensor = *fill(tensor, bad);
      });
      EXPECT_EQ(backward_again(variant, call).status().code(), StatusCode::out_of_range);
    }
  });
}

}  // namespace
}  // namespace raglan::test
