// The C++ layers, with packed weights, that the classes in `raglan._layers` wrap.
#include <raglan/layers.h>

#include <atomic>
#include <cstring>

#include "bindings/python/call.h"
#include "bindings/python/module.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/dispatch/parallel.h"

namespace raglan::python {

// The generated operators.cpp defines these.
template <>
Activation from_python(const Argument& argument);
template <>
Nonlinearity from_python(const Argument& argument);

template <>
WeightOrder from_python(const Argument& argument) {
  return WeightOrder(choice(argument, {{"in_out", 0}, {"out_in", 1}}));
}

template <>
WeightLayout from_python(const Argument& argument) {
  return WeightLayout(choice(argument, {{"pytorch", 0}, {"onnx", 1}, {"mxnet", 2}, {"paddle", 3}}));
}

template <>
Precision from_python(const Argument& argument) {
  constexpr std::array all{Precision::float32, Precision::bfloat16, Precision::int8};
  return all.at(choice(argument, {{"float32", 0}, {"bfloat16", 1}, {"int8", 2}}));
}

template <>
std::vector<std::string> from_python(const Argument& argument) {
  return list_of<std::string>(argument, "a list of names");
}

namespace {

template <class T>
void read_optional(Call& call, int index, std::optional<T>& option) {
  if (call.has(index)) option = call.read<T>(index);
}

nb::object pack_linear(Call& call) {
  const auto weight = call.read<Tensor>(0);
  const auto order = call.read<WeightOrder>(1);
  LinearOptions options{
      .act = call.read<Activation>(3), .precision = call.read<Precision>(5), .gated = call.read<bool>(6)};
  if (call.has(2)) options.bias = call.borrow(2, weight.dtype());
  if (call.has(4)) call.read<Device>(4);
  return nb::cast(
      call.run([&](const Context& context) { return Linear::make(weight, order, options, context); }));
}

nb::object call_linear(Call& call) {
  const auto& layer = call.layer<Linear>(0);
  const Tensor x = call.borrow(1, layer.dtype());
  if (!call.has(2)) return to_python(call.run([&](const Context& context) { return layer(x, context); }));
  auto out = call.destination<Tensor>(2);
  call.run([&](const Context& context) { return layer.into(out, x, context); });
  return call.written(2, std::move(out));
}

Function linear_pack_function{
    "Linear", {"weight", "order", "bias", "act", "device", "precision", "gated"}, 7, pack_linear, nullptr};
Function linear_call_function{"Linear", {"self", "x", "out"}, 3, call_linear, nullptr};

template <class Layer>
nb::object pack_recurrent(Call& call) {
  const auto weights = call.read<TensorList>(0);
  RecurrentOptions options{.layout = call.read<WeightLayout>(3),
                           .is_reverse = call.read<bool>(10),
                           .origin_mode = call.read<bool>(12),
                           .nonlinearity = call.read<Nonlinearity>(13),
                           .precision = call.read<Precision>(14)};
  if (call.has(2)) call.read<Device>(2);
  read_optional(call, 4, options.prefix);
  read_optional(call, 5, options.num_layers);
  read_optional(call, 6, options.bidirectional);
  read_optional(call, 7, options.bias);
  read_optional(call, 8, options.proj_size);
  read_optional(call, 9, options.hidden_size);
  read_optional(call, 11, options.linear_before_reset);
  if (!call.has(1)) {
    return nb::cast(
        call.run([&](const Context& context) { return Layer::from_list(weights, options, context); }));
  }
  NamedTensors named;
  for (std::size_t index = 0; const std::string& name : call.read<std::vector<std::string>>(1)) {
    named[name] = weights.at(index++);
  }
  return nb::cast(call.run([&](const Context& context) { return Layer::make(named, options, context); }));
}

template <class Layer>
nb::object call_recurrent(Call& call) {
  constexpr bool has_c = std::is_same_v<Layer, LSTM>;
  constexpr const char* tuple = has_c                        ? "LstmOutputs"
                                : std::is_same_v<Layer, GRU> ? "GruOutputs"
                                                             : "RnnOutputs";
  const auto& layer = call.layer<Layer>(0);
  const Tensor x = call.borrow(1, DType::float32);
  InitialState state;
  if (call.has(2)) state.h_0 = call.borrow(2, DType::float32);
  if (call.has(5)) state.c_0 = call.borrow(5, DType::float32);

  if (!(has_c ? call.has_destinations({3, 4, 6}) : call.has_destinations({3, 4}))) {
    auto result = call.run([&](const Context& context) { return layer(x, state, context); });
    if constexpr (has_c) {
      return named_tuple(tuple, result.out, result.h_n, result.c_n);
    } else {
      return named_tuple(tuple, result.out, result.h_n);
    }
  }
  const auto describe = [&] { return layer.spec(x, state); };
  const auto specs =
      has_c ? call.specs_unless_given({3, 4, 6}, describe) : call.specs_unless_given({3, 4}, describe);
  auto out = call.destination_or_new(3, specs.out);
  auto h_n = call.destination_or_new(4, specs.h_n);
  const auto into = [&](auto... c_n) {
    call.run([&](const Context& context) { return layer.into(out, h_n, c_n..., x, state, context); });
    return named_tuple(tuple, call.written(3, std::move(out)), call.written(4, std::move(h_n)),
                       call.written(6, std::move(c_n))...);
  };
  if constexpr (has_c) {
    return into(call.destination_or_new(6, specs.c_n));
  } else {
    return into();
  }
}

bool has_same_bits(const Tensor& weight, const Tensor& contiguous, const Context& context) {
  if (weight.device() != Device() || weight.spec() != contiguous.spec()) return false;
  const Tensor tensor = weight.is_contiguous() ? weight : *weight.clone(context);
  constexpr std::int64_t task_bytes = 1 << 18;
  std::atomic<bool> differs = false;
  const auto compare = [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    if (std::memcmp(TensorInternals::bytes(tensor) + begin, TensorInternals::bytes(contiguous) + begin,
                    end - begin) != 0) {
      differs = true;
    }
  };
  Threads(context).split(tensor.elements() * size_of(tensor.dtype()), task_bytes, compare);
  return !differs;
}

/// Whether the weights of a PyTorch module are on the CPU, and still equal their cached copies bit for bit.
bool same_bits(nb::handle weights, nb::handle copies) {
  const auto current = from_python<TensorList>({"weights", weights});
  const auto cached = from_python<TensorList>({"copies", copies});
  const Context context = cpu_context();
  const WithoutGil released;
  return std::ranges::equal(current, cached,
                            [&](const Tensor& a, const Tensor& b) { return has_same_bits(a, b, context); });
}

template <class Layer>
constexpr const char* layer_name = std::is_same_v<Layer, LSTM>  ? "LSTM"
                                   : std::is_same_v<Layer, GRU> ? "GRU"
                                                                : "RNN";

template <class Layer>
Function pack_function{
    layer_name<Layer>,
    {"weights", "names", "device", "layout", "prefix", "num_layers", "bidirectional", "bias", "proj_size",
     "hidden_size", "is_reverse", "linear_before_reset", "origin_mode", "nonlinearity", "precision"},
    15,
    pack_recurrent<Layer>,
    nullptr};
template <class Layer>
Function call_function{
    layer_name<Layer>, {"self", "x", "h_0", "out", "h_n", "c_0", "c_n"}, 7, call_recurrent<Layer>, nullptr};

template <class Layer>
void add_recurrent(nb::module_& module) {
  nb::class_<Layer> type(module, format("Packed{}", layer_name<Layer>).c_str());
  type.def_prop_ro("input_size", [](const Layer& layer) { return layer.input_size(); })
      .def_prop_ro("hidden_size", [](const Layer& layer) { return layer.hidden_size(); })
      .def_prop_ro("proj_size", [](const Layer& layer) { return layer.proj_size(); })
      .def_prop_ro("num_layers", [](const Layer& layer) { return layer.num_layers(); })
      .def_prop_ro("bidirectional", [](const Layer& layer) { return layer.bidirectional(); })
      .def_prop_ro("precision", [](const Layer& layer) { return to_python(layer.precision().name()); })
      .def_prop_ro("device", [](const Layer& layer) { return to_python(to_string(layer.device())); });
  type.attr("pack") = make_function<pack_function<Layer>>();
  type.attr("call") = make_function<call_function<Layer>>();
}

}  // namespace

void add_layers(nb::module_& module) {
  nb::class_<Linear> linear(module, "PackedLinear");
  linear.def_prop_ro("input_size", [](const Linear& layer) { return layer.input_size(); })
      .def_prop_ro("output_size", [](const Linear& layer) { return layer.output_size(); })
      .def_prop_ro("dtype", [](const Linear& layer) { return to_python(name_of(layer.dtype())); })
      .def_prop_ro("precision", [](const Linear& layer) { return to_python(layer.precision().name()); })
      .def_prop_ro("device", [](const Linear& layer) { return to_python(to_string(layer.device())); });
  linear.attr("pack") = make_function<linear_pack_function>();
  linear.attr("call") = make_function<linear_call_function>();
  module.def("same_bits", same_bits);
  add_recurrent<LSTM>(module);
  add_recurrent<GRU>(module);
  add_recurrent<RNN>(module);
}

}  // namespace raglan::python
