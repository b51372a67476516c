// Runs out of memory in the operators, the layers and the files. A refused call must have written nothing.
#include <raglan/initializer_spec.h>
#include <raglan/io.h>
#include <raglan/layers.h>

#include "tests/budgets/failing_allocations.h"
#include "tests/samples/c_call.h"
#include "tests/support/gradients.h"
#include "tests/support/guarded.h"
#include "tests/support/process.h"

namespace raglan::test {
namespace {

using registry::Form;

void fail_each_request_in_c(const Context& context, const Variant& variant, const registry::Call& sample,
                            Form form, Layout layout) {
  registry::Call expected = sample;
  registry::invoke(variant.callable(), expected, Form::allocate).throw_if_error();
  fail_each_request([&](AllocationPolicy plan) {
    registry::Call call = sample;
    std::vector<Guarded> outputs;
    for (const auto& [name, value] : form == Form::into ? expected.outputs : call.outputs) {
      TensorList tensors = tensors_in(value);
      for (Tensor& tensor : tensors) tensor = outputs.emplace_back(tensor.spec(), layout).tensor();
      call.outputs[name] = std::holds_alternative<Tensor>(value)      ? tensors[0]
                           : std::holds_alternative<RankTable>(value) ? registry::Value(RankTable())
                                                                      : tensors;
    }
    int requests = 0;
    CCall in_c(variant, call, reinterpret_cast<const raglan_context*>(&context));
    in_c.on_entry = [&] { allocation_policy = plan; };
    in_c.on_exit = [&] { requests = std::exchange(allocation_policy, {}).requests; };
    const auto code = StatusCode(in_c.invoke(form));
    expect_out_of_memory_or_success(code, raglan_last_error(), plan);
    if (code != StatusCode::ok) {
      EXPECT_TRUE(form == Form::into ? std::ranges::all_of(outputs, &Guarded::untouched)
                                     : call.outputs.empty());
    } else if (form != Form::spec) {
      for (const auto& [name, value] : expected.outputs) {
        EXPECT_TRUE(std::ranges::equal(tensors_in(call.outputs.at(name)), tensors_in(value), same_bits));
      }
    }
    return requests;
  });
}

TEST_F(OutOfMemory, InEveryOperator) {
  for (const Variant& variant : all_variants()) {
    SCOPED_TRACE(variant.title);
    const registry::Call sample = sample_of(variant);
    for (const Form form : {Form::spec, Form::allocate, Form::into}) {
      fail_each_request_in_c(context, variant, sample, form, Layout::at_end);
    }
  }
}

TEST_F(OutOfMemory, InEveryBackwardPass) {
  for (const Variant& variant : all_operators()) {
    if (!variant.op->gradient.exists() || variant.attr("dtype") != nullptr) continue;
    SCOPED_TRACE(variant.title);
    registry::Call call = differentiated(variant.name(), sample_of(variant), context);
    call.input_grads.clear();
    fail_each_request_of([&] {
      const Status status = registry::invoke(variant.callable(), call, Form::backward, context);
      call.input_grads.clear();
      return status;
    });
  }
}

// Training takes these paths, which the registry does not: a forward pass that saves, and a sparse gradient.
TEST_F(OutOfMemory, InTraining) {
  const Lod lod = *Lod::from_lengths({{4, 0, 5}});
  const Tensor x = *fill_constant({9, 3}, DType::float32, 1)->with_lod(lod);
  const Tensor ids = *fill_constant({9, 1}, DType::int64, 1)->with_lod(lod);
  const Tensor label = *sequence_truncate(ids, 2);
  const Tensor transition = *fill_constant({5, 3}, DType::float32, 0.1);
  const TensorList weights(2, *fill_constant({12, 3}, DType::float32, 0.1));
  const auto both_passes = [&](const auto& forward, const auto& backward) {
    fail_each_request_of([&] {
      const auto results = forward();
      Tensor gradient;
      return results ? backward(*results, &gradient) : results.status();
    });
  };
  both_passes([&] { return lstm_forward(x, weights, {.bias = false}, context); },
              [&](const auto& made, Tensor* x_grad) {
                return lstm_backward({.out_grad = made.out, .saved = made.saved, .x_grad = x_grad}, x,
                                     weights, {.bias = false}, context);
              });
  both_passes([&] { return linear_chain_crf_forward(x, transition, ids, context); },
              [&](const auto& made, Tensor* x_grad) {
                return linear_chain_crf_backward(
                    {.out_grad = made.out, .saved = made.saved, .x_grad = x_grad}, x, transition, ids,
                    context);
              });
  both_passes([&] { return ctc_loss_forward(x, label, {}, context); },
              [&](const auto& made, Tensor* x_grad) {
                return ctc_loss_backward({.out_grad = made.out, .saved = made.saved, .x_grad = x_grad}, x,
                                         label, {}, context);
              });
  both_passes([&] { return lookup_table(ids, transition, {}, context); },
              [&](const Tensor& out, Tensor* table_grad) {
                Tensor rows;
                return lookup_table_backward({.out_grad = out, .table_grad = table_grad, .table_rows = &rows},
                                             ids, transition, {}, context);
              });
}

// Widening 16-bit floats, copying strided tensors and cutting long sequences into blocks each take more
// scratch memory.
TEST_F(OutOfMemory, InEveryOperatorOnItsSlowerPaths) {
  for (const Variant& variant : all_operators()) {
    SCOPED_TRACE(variant.title);
    fail_each_request_in_c(context, variant,
                           sample_of(variant, {.lengths = {300, 2}, .dtype = DType::float16, .depth = 2}),
                           Form::into, Layout::every_other);
  }
}

// An operator that works along an axis splits a large tensor into parts.
TEST_F(OutOfMemory, AfterTheFirstPart) {
  for (const Variant& variant : all_operators()) {
    if (variant.attr("axis") == nullptr) continue;
    SCOPED_TRACE(variant.title);
    fail_each_request_in_c(context, variant, sample_of(variant, {.lengths = {40'000}, .width = 2}),
                           Form::into, Layout::at_end);
  }
}

TEST_F(OutOfMemory, InEveryInitializer) {
  for (const char* spec :
       {"bilinear", "orthogonal", "truncatednormal", "xavier", R"(["constant", {"value": [[[[1, NaN]]]]}])",
        R"(["mixed", {"patterns": ["b.*", ".*"], "initializers": ["zero", "uniform"]}])"}) {
    SCOPED_TRACE(spec);
    const Initializer initializer = *init::from_spec(spec);
    const InitializeOptions options{.name = "weight"};
    fail_each_request_of([&] { return initialize(initializer, {1, 1, 1, 2}, options, context).status(); });
    fail_each_request_of([&] { return init::to_spec(initializer).status(); });
    fail_each_request_of([&] { return init::from_spec(spec).status(); });
  }
}

TEST_F(OutOfMemory, InTensorsAndContexts) {
  const std::vector<std::vector<float>> sequences{{1, 2}, {}, {3}};
  const Tensor x = *Tensor::from_sequences(sequences);
  fail_each_request_of([&] { return Tensor::from_sequences(sequences, {}, context).status(); });
  fail_each_request_of([&] { return Lod::from_lengths({{2}, {1, 2}}).status(); });
  fail_each_request_of([&] { return x.clone(context).status(); });
  fail_each_request_of([&] {
    const Result<Context> threaded = Context::make({.threads = 3});
    return threaded ? fill_constant({1 << 19}, DType::float32, 1, *threaded).status() : threaded.status();
  });
}

TEST_F(OutOfMemory, InLayers) {
  const Tensor w = *fill_constant({12, 3}, DType::float16, 0.01);
  const Tensor x = *fill_constant({9, 3}, DType::float32, 1)->with_lod(*Lod::from_lengths({{4, 0, 5}}));
  const NamedTensors named{{"weight_ih_l0", w}, {"weight_hh_l0", w}};
  const Tensor three_gates = *slice(w, 0, {.end = 9});
  const NamedTensors for_gru{{"weight_ih_l0", three_gates}, {"weight_hh_l0", three_gates}};
  LstmOutputs outputs = *(*LSTM::make(named))(x);
  for (const Precision precision : {Precision::float32, Precision::bfloat16, Precision::int8}) {
    SCOPED_TRACE(precision.name());
    fail_each_request_of([&] {
      const Result<LSTM> layer = LSTM::make(named, {.precision = precision}, context);
      std::ranges::fill(*outputs.out.mutable_values<float>(), -7.0F);
      const Status status =
          layer ? layer->into(outputs.out, outputs.h_n, outputs.c_n, x, {}, context) : layer.status();
      EXPECT_EQ(std::ranges::count(*outputs.out.values<float>(), -7.0F), status ? 0 : outputs.out.elements());
      return status;
    });
    fail_each_request_of([&] {
      const Result<GRU> layer = GRU::make(for_gru, {.precision = precision}, context);
      return layer ? (*layer)(x, {}, context).status() : layer.status();
    });
    fail_each_request_of([&] {
      const Result<Linear> layer = Linear::make(w, WeightOrder::out_in, {.precision = precision}, context);
      return layer ? (*layer)(w, context).status() : layer.status();
    });
  }
}

TEST_F(OutOfMemory, InFiles) {
  const TemporaryFolder folder;
  const std::filesystem::path many = folder.path() / "a.safetensors";
  const std::filesystem::path one = folder.path() / "a.npy";
  const NamedTensors tensors{{"x", *Tensor::from_sequences<float>({{1, 2}, {3}})}, {"y", Tensor()}};
  fail_each_request_of([&] { return io::write_safetensors(many, tensors, {}, context); });
  fail_each_request_of([&] { return io::write_npy(one, tensors.at("y"), context); });
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
  for (const std::filesystem::path& path : {many, one}) {
    fail_each_request_of([&] { return io::read(path, context).status(); });
  }
}

}  // namespace
}  // namespace raglan::test
