// Makes a nearly valid call of any operator through the C interface, in each of its three forms. The forms
// must agree, and a refusal must name the operator and leave all memory as it was. The backward pass then
// gets the same arguments.
#include <raglan/raglan.h>

#include <cmath>

#include "bindings/dlpack.h"
#include "runtime/core/overlap.h"
#include "tests/fuzz/mutate.h"
#include "tests/samples/allocation_tracker.h"
#include "tests/samples/c_call.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

using registry::Form;
using Values = std::map<std::string, registry::Value>;

void for_each_tensor(Values& values, const auto& visit) {
  for (auto& [name, value] : values) {
    if (auto* tensor = std::get_if<Tensor>(&value)) visit(*tensor);
    if (auto* list = std::get_if<TensorList>(&value)) std::ranges::for_each(*list, visit);
  }
}

/// The specs, and the elements of the small tensors, as bytes to compare. All NaNs compare equal.
std::string contents_of(Values values) {
  std::string all;
  for_each_tensor(values, [&](const Tensor& tensor) {
    all += to_string(tensor.spec());
    if (tensor.elements() == 0 || !is_small(tensor.shape())) return;
    const Tensor copy = *cast(tensor, is_float(tensor.dtype()) ? DType::float64 : tensor.dtype());
    if (is_float(copy.dtype())) {
      for (double& value : *copy.mutable_values<double>()) value = std::isnan(value) ? NAN : value + 0.0;
    }
    all.append(static_cast<const char*>(copy.data()), copy.elements() * size_of(copy.dtype()));
  });
  return all;
}

class Trial {
 public:
  explicit Trial(FuzzSource& source)
      : source_(source),
        variant_(any_variant(source)),
        call_(sample_of(variant_, any_sizes(source, variant_))) {
    for (std::int64_t edits = source.below(4); edits > 0; --edits) mutate(source, variant_, call_);
    for_each_tensor(call_.inputs, [&](Tensor& tensor) {
      if (!is_small(tensor.shape())) return;
      const Tensor moved = with_any_strides(source, tensor.spec());
      moved.copy_from(tensor).throw_if_error();
      tensor = moved;
    });
    if (source.one_in(32)) fields_ = source.below(4);
  }

  void run() {
    if (has_many_values_to_read()) return;
    const std::string inputs = contents_of(call_.inputs);
    const raglan_status planned = invoke(Form::spec);
    const Values specs = call_.outputs;
    const raglan_status made = invoke(Form::allocate);
    check(contents_of(call_.inputs) == inputs, "inputs are only read");
    check(planned == RAGLAN_OK || made != RAGLAN_OK, "a call that has no spec is refused");
    check(made == RAGLAN_OK || call_.outputs.empty(), "a refusal gives no results");
    for (const auto& [name, value] : call_.outputs) {
      const auto* tensor = std::get_if<Tensor>(&value);
      check(tensor == nullptr || tensor->spec() == std::get<TensorSpec>(specs.at(name)),
            "a result has its spec");
      check(tensor == nullptr || tensor->with_lod(tensor->lod()).ok(), "a result's LoD fits it");
    }
    if (variant_.op->gradient.exists() && made != RAGLAN_OUT_OF_MEMORY && !fields_) run_backward();
    if (planned == RAGLAN_OK) run_into(specs, made);
    if (variant_.attr("num_layers") != nullptr) run_layer();
  }

 private:
  /// A plan reads every element of a host tensor, so a tensor that repeats one length billions of times would
  /// time out.
  [[nodiscard]] bool has_many_values_to_read() const {
    return std::ranges::any_of(variant_.op->inputs, [&](const decl::Input& input) {
      if (input.place != decl::Place::host || !call_.inputs.contains(input.name)) return false;
      const std::int64_t count = call_.input<Tensor>(input.name).elements();
      return count > 1 << 20 && count < std::int64_t{1} << 40;
    });
  }

  void check(bool holds, std::string_view promise) const {
    require(holds, promise, variant_.title + "; last: " + raglan_last_error());
  }

  void check_code(raglan_status status) const { check(status != RAGLAN_INTERNAL, "no error is internal"); }

  raglan_status invoke(Form form) {
    CCall in_c(variant_, call_, context());
    in_c.fields = fields_;
    in_c.on_entry = [] { allocation_policy = {.largest_granted = 1 << 19}; };
    in_c.on_exit = [] { allocation_policy = {}; };
    const raglan_status status = in_c.invoke(form);
    check_code(status);
    check(status == RAGLAN_OK || std::string_view(raglan_last_error()).starts_with(variant_.name() + ": "),
          "a refusal names its operator");
    return status;
  }

  static const raglan_context* context() {
    static const Context own = *Context::make({.thread_pool = std::make_shared<BackwardPool>(),
                                               .allocator = std::make_shared<CountingAllocator>()});
    return reinterpret_cast<const raglan_context*>(&own);
  }

  /// Places `out` in the memory of one of `others`, if it fits there.
  void overlap(Tensor& out, const TensorList& others) {
    const Tensor& other = source_.one_of(others);
    const Footprint room = footprint_of(other);
    const std::int64_t spare = room.end - room.begin - out.elements() * size_of(out.dtype());
    if (other.is_read_only() || other.elements() == 0 || spare < 0) return;
    const bool exactly = other.dtype() == out.dtype() && other.shape() == out.shape() && !source_.one_in(3);
    const auto placed = Tensor::view(std::bit_cast<char*>(room.begin) + source_.below(spare / 8 + 1) * 8,
                                     out.dtype(), out.shape(), {.owner = std::make_shared<Tensor>(other)});
    if (exactly || placed) out = exactly ? other : *placed;
  }

  void run_into(const Values& specs, raglan_status made) {
    const Values expected = std::exchange(call_.outputs, {});
    for (const auto& [name, value] : specs) {
      const auto* one = std::get_if<TensorSpec>(&value);
      TensorList tensors;
      for (const TensorSpec& spec :
           one != nullptr ? std::vector{*one} : std::get<std::vector<TensorSpec>>(value)) {
        if (!is_small(spec.shape)) return;
        tensors.push_back(with_any_strides(source_, {spec.dtype, spec.shape}));
      }
      call_.outputs[name] = one != nullptr ? registry::Value(tensors[0]) : tensors;
    }
    if (variant_.op->outputs[0].kind == decl::Kind::rank_table) call_.outputs["out"] = RankTable();

    bool is_mutated = false;
    TensorList others;
    for_each_tensor(call_.inputs, [&](const Tensor& tensor) { others.push_back(tensor); });
    for_each_tensor(call_.outputs, [&](Tensor& out) {
      if (source_.one_in(4)) {
        is_mutated = true;
        others.empty() || source_.one_in(3) ? mutate(source_, out) : overlap(out, others);
      }
      others.push_back(out);
    });

    const std::string before = contents_of(call_.inputs) + contents_of(call_.outputs);
    const raglan_status written = invoke(Form::into);
    if (written != RAGLAN_OK) {
      check(contents_of(call_.inputs) + contents_of(call_.outputs) == before, "a refusal changes nothing");
      check(is_mutated || made != RAGLAN_OK || written == RAGLAN_OUT_OF_MEMORY, "valid outputs are accepted");
    } else if (made != RAGLAN_OUT_OF_MEMORY) {
      check(made == RAGLAN_OK && contents_of(call_.outputs) == contents_of(expected), "the forms agree");
    }
  }

  /// Each float output serves as its own gradient.
  void run_backward() {
    registry::Call call{.inputs = call_.inputs, .attrs = call_.attrs};
    for (const auto& [name, value] : call_.outputs) {
      const auto* tensor = std::get_if<Tensor>(&value);
      if (tensor == nullptr || is_float(tensor->dtype())) call.output_grads[name] = value;
    }
    for_each_tensor(call.output_grads, [&](Tensor& gradient) {
      if (source_.one_in(8)) mutate(source_, gradient);
    });
    allocation_policy = {.largest_granted = 1 << 19};
    const Status status = registry::invoke(variant_.callable(), call, Form::backward,
                                           *reinterpret_cast<const Context*>(context()));
    allocation_policy = {};
    require(status.code() != StatusCode::internal, "no error is internal", status.message());
    if (!status) return;
    for (const auto& [name, value] : call.input_grads) {
      const auto* gradient = std::get_if<Tensor>(&value);
      check(gradient == nullptr || gradient->spec() == call.input<Tensor>(name).spec(),
            "a gradient has the spec of its input");
    }
  }

  /// Gives the same weights and input to a prepared layer of a random kind.
  void run_layer() {
    CCall handles(variant_, call_, context());
    const raglan_tensor_list* list = nullptr;
    std::array<const raglan_tensor*, 3> inputs{};
    handles.read("weights", list);
    for (int i = 0; const char* name : {"x", "h_0", "c_0"}) handles.read(name, inputs.at(i++));
    std::vector<const raglan_tensor*> weights(raglan_tensor_list_size(list));
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = raglan_tensor_list_at(list, i);

    raglan_recurrent_options options = RAGLAN_RECURRENT_OPTIONS;
    handles.read("num_layers", options.num_layers);
    handles.read("bidirectional", options.bidirectional);
    handles.read("bias", options.bias);
    handles.read("proj_size", options.proj_size);
    const std::int64_t hidden_size = source_.edge_integer();
    if (source_.one_in(4)) options.hidden_size = &hidden_size;
    if (source_.one_in(3)) options.layout = static_cast<std::int32_t>(source_.below(5));
    const std::array precisions{RAGLAN_PRECISION_FLOAT32, RAGLAN_PRECISION_BFLOAT16, RAGLAN_PRECISION_INT8};
    options.precision = source_.one_of(precisions);
    const auto kind = static_cast<std::int32_t>(source_.below(4));

    raglan_recurrent* layer = nullptr;
    std::array<raglan_tensor*, 3> results{};
    allocation_policy = {.largest_granted = 1 << 19};
    check_code(
        raglan_recurrent_make(&layer, kind, nullptr, weights.data(), weights.size(), &options, context()));
    check_code(raglan_recurrent_call(results.data(), &results[1],
                                     kind == RAGLAN_RECURRENT_LSTM ? &results[2] : nullptr, layer, inputs[0],
                                     inputs[1], inputs[2], context()));
    allocation_policy = {};
    std::ranges::for_each(results, raglan_tensor_free);
    raglan_recurrent_free(layer);
  }

  FuzzSource& source_;
  const Variant variant_;
  registry::Call call_;
  std::optional<std::uint32_t> fields_;
};

/// Passes arbitrary numbers as a LoD and as a `DLTensor`. No element is read, since the memory may not exist.
void try_descriptions(FuzzSource& source) {
  const auto numbers = [&](std::int64_t count) {
    std::vector<std::int64_t> all(count);
    std::ranges::generate(all, [&] { return source.edge_integer(); });
    return all;
  };
  raglan_lod* lod = nullptr;
  for (std::int64_t depth = source.below(3); depth > 0; --depth) {
    const std::vector<std::int64_t> level = numbers(source.below(4));
    raglan_lod* outer = lod;
    const auto make = source.one_in(2) ? raglan_lod_from_offsets64 : raglan_lod_from_lengths64;
    if (make(&lod, outer, level.data(), level.size()) == RAGLAN_OK) raglan_lod_free(outer);
  }
  static std::array<std::int64_t, 4> memory{};
  const std::int64_t rank = source.below(12) - 1;
  std::vector<std::int64_t> shape = numbers(std::max<std::int64_t>(rank, 0));
  std::vector<std::int64_t> strides = numbers(std::ssize(shape));
  DLTensor dl = dlpack::describe(TensorSpec{source.one_of(all_dtypes)});
  dl = {source.one_in(8) ? nullptr : memory.data(),
        dl.device,
        static_cast<std::int32_t>(rank),
        dl.dtype,
        source.one_in(16) ? nullptr : shape.data(),
        source.one_in(2) ? nullptr : strides.data(),
        static_cast<std::uint64_t>(source.below(9))};
  if (source.one_in(4)) {
    dl.dtype = {static_cast<std::uint8_t>(source.below(9)), static_cast<std::uint8_t>(8 * source.below(17)),
                static_cast<std::uint16_t>(source.below(3))};
  }
  if (source.one_in(8)) {
    dl.device = {source.one_in(2) ? kDLCUDA : kDLCPU, static_cast<std::int32_t>(source.edge_integer())};
  }

  raglan_tensor* tensor = nullptr;
  const raglan_status status = raglan_tensor_view(&tensor, &dl, lod, false);
  require(status != RAGLAN_INTERNAL && (status == RAGLAN_OK) == (tensor != nullptr),
          "a view is made or refused");
  require(tensor == nullptr || raglan_tensor_dl(tensor).ndim == rank, "a view has its rank");
  raglan_tensor_free(tensor);
  raglan_lod_free(lod);
}

}  // namespace
}  // namespace raglan::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  raglan::test::FuzzSource source({data, size});
  source.one_in(16) ? raglan::test::try_descriptions(source) : raglan::test::Trial(source).run();
  return 0;
}
