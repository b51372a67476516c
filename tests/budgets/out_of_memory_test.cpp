// Makes each allocation of a call fail in turn. The call must succeed, or be refused with nothing written and
// nothing leaked, and the next call must work.
#include <raglan/initializer_spec.h>
#include <raglan/io.h>
#include <raglan/text_encoder.h>

#include "tests/models/tiny_bert.h"
#include "tests/samples/allocation_tracker.h"
#include "tests/samples/c_call.h"
#include "tests/support/gradients.h"
#include "tests/support/guarded.h"

namespace raglan::test {
namespace {

using registry::Form;

/// The C interface holds this thread's last message in memory, unless that allocation failed. This resets it,
/// so that counts of blocks can be compared.
void reset_last_error() { ASSERT_NE(raglan_tensor_clone(nullptr, nullptr, nullptr), RAGLAN_OK); }

/// `attempt(plan)` makes the call with `allocation_policy` set to `plan`, checks its outcome, and returns the
/// number of allocations that it requested.
void fail_each_request(const std::function<int(AllocationPolicy plan)>& attempt) {
  const int requests = attempt({});
  for (int failing = 0; failing < requests && !testing::Test::HasFailure(); failing += 1 + failing / 200) {
    for (const bool keeps_failing : {false, true}) {
      SCOPED_TRACE("request " + std::to_string(failing) + (keeps_failing ? " and the rest" : ""));
      reset_last_error();
      const std::int64_t before = blocks_held;
      attempt({.failing = failing, .keeps_failing = keeps_failing});
      reset_last_error();
      EXPECT_EQ(blocks_held, before);
    }
  }
  attempt({});
}

void expect_out_of_memory_or_success(StatusCode code, std::string_view message,
                                     const AllocationPolicy& plan) {
  EXPECT_TRUE(code == StatusCode::ok || (plan.failing >= 0 && code == StatusCode::out_of_memory)) << message;
}

void fail_each_request_of(const std::function<Status()>& call) {
  fail_each_request([&](AllocationPolicy plan) {
    allocation_policy = plan;
    const Status status = call();
    const int requests = std::exchange(allocation_policy, {}).requests;
    expect_out_of_memory_or_success(status.code(), status.message(), plan);
    return requests;
  });
}

class OutOfMemory : public testing::Test {
 protected:
  void fail_each_request_in_c(const Variant& variant, const registry::Call& sample, Form form,
                              Layout layout) const {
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

  const Context context = *Context::make({.threads = 1, .allocator = std::make_shared<CountingAllocator>()});
};

TEST_F(OutOfMemory, InEveryOperator) {
  for (const Variant& variant : all_variants()) {
    SCOPED_TRACE(variant.title);
    const registry::Call sample = sample_of(variant);
    for (const Form form : {Form::spec, Form::allocate, Form::into}) {
      fail_each_request_in_c(variant, sample, form, Layout::at_end);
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

// Widening 16-bit floats, copying strided tensors and cutting long sequences into blocks each take more
// scratch memory.
TEST_F(OutOfMemory, InEveryOperatorOnItsSlowerPaths) {
  for (const Variant& variant : all_operators()) {
    SCOPED_TRACE(variant.title);
    fail_each_request_in_c(variant,
                           sample_of(variant, {.lengths = {300, 2}, .dtype = DType::float16, .depth = 2}),
                           Form::into, Layout::every_other);
  }
}

// An operator that works along an axis splits a large tensor into parts.
TEST_F(OutOfMemory, AfterTheFirstPart) {
  for (const Variant& variant : all_operators()) {
    if (variant.attr("axis") == nullptr) continue;
    SCOPED_TRACE(variant.title);
    fail_each_request_in_c(variant, sample_of(variant, {.lengths = {40'000}, .width = 2}), Form::into,
                           Layout::at_end);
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
  LstmOutputs outputs = *(*LSTM::make(named))(x);
  fail_each_request_of([&] {
    const Result<LSTM> layer = LSTM::make(named, {}, context);
    std::ranges::fill(*outputs.out.mutable_values<float>(), -7.0F);
    const Status status =
        layer ? layer->into(outputs.out, outputs.h_n, outputs.c_n, x, {}, context) : layer.status();
    EXPECT_EQ(std::ranges::count(*outputs.out.values<float>(), -7.0F), status ? 0 : outputs.out.elements());
    return status;
  });
  fail_each_request_of([&] {
    const Result<Linear> layer = Linear::make(w, WeightOrder::out_in, {}, context);
    return layer ? (*layer)(w, context).status() : layer.status();
  });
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

TEST_F(OutOfMemory, InAnEncoder) {
  TinyBert model;
  const std::filesystem::path folder = model.save();
  const Tensor ids = *Tensor::from_sequences<int>({{1, 2, 3}, {4}});
  const Encoder encoder = *Encoder::load(folder, context);
  // The encoder's cache of memory takes a few calls to settle, and the test compares the blocks that are
  // held.
  for (int call = 0; call < 3; ++call) ASSERT_TRUE(encoder.encode_ids(ids, {}, context).ok());
  fail_each_request_of([&] { return encoder.encode_ids(ids, {}, context).status(); });
  fail_each_request_of([&] { return Encoder::load(folder, context).status(); });

  model.folder.write("vocab.txt", "[UNK]\n[CLS]\n[SEP]\ncafe\n##s");
  const TextEncoder of_texts = *TextEncoder::load(folder, {}, context);
  const std::array<std::string_view, 2> texts{"Cafés", ""};
  fail_each_request_of([&] { return of_texts.tokenizer().tokenize(texts, {}, context).status(); });
  fail_each_request_of([&] { return Tokenizer::load(folder).status(); });
}

}  // namespace
}  // namespace raglan::test
