// The C++ side of `raglan.Encoder`, which takes token ids.
#include <raglan/encoder.h>

#include "bindings/python/call.h"
#include "bindings/python/module.h"

namespace raglan::python {
namespace {

Encoder load(const nb::bytes& folder, nb::handle device, nb::handle precision) {
  const EncoderLoadOptions options{.precision = from_python<Precision>({"precision", precision})};
  const std::string path(folder.c_str(), folder.size());
  const Context context = context_on(device.is_none() ? Device() : from_python<Device>({"device", device}));
  const WithoutGil released;
  return *Encoder::load(path, options, context);
}

/// Lets Ctrl-C end a long call.
Status run_signal_handlers() {
  const WithGil lock;
  if (PyErr_CheckSignals() == 0) return {};
  store_callback_error({});
  return {StatusCode::internal, "a signal handler raised an exception"};
}

template <auto method>
nb::object call_encoder(Call& call) {
  const auto& encoder = call.layer<Encoder>(0);
  const Tensor ids = call.borrow(1);
  EncodeOptions options;
  if (call.has(2)) options.token_types = call.borrow(2);
  options.between_chunks = run_signal_handlers;
  return to_python(
      call.run([&](const Context& context) { return (encoder.*method)(ids, options, context); }));
}

template <auto method>
Function encoder_function{"Encoder", {"self", "ids", "token_types"}, 3, call_encoder<method>, nullptr};

}  // namespace

void add_encoder(nb::module_& module) {
  nb::class_<Encoder> type(module, "PackedEncoder");
  type.def_static("load", load, nb::arg("folder"), nb::arg("device").none(), nb::arg("precision").none())
      .def_prop_ro("hidden_size", [](const Encoder& encoder) { return encoder.hidden_size(); })
      .def_prop_ro("output_size", [](const Encoder& encoder) { return encoder.output_size(); })
      .def_prop_ro("num_labels", [](const Encoder& encoder) { return encoder.num_labels(); })
      .def_prop_ro("num_token_types", [](const Encoder& encoder) { return encoder.num_token_types(); })
      .def_prop_ro("max_tokens", [](const Encoder& encoder) { return encoder.max_tokens(); })
      .def_prop_ro("max_positions", [](const Encoder& encoder) { return encoder.max_positions(); })
      .def_prop_ro("precision", [](const Encoder& encoder) { return to_python(encoder.precision().name()); })
      .def_prop_ro("device", [](const Encoder& encoder) { return to_python(to_string(encoder.device())); });
  type.attr("encode") = make_function<encoder_function<&Encoder::encode_ids>>();
  type.attr("token_states") = make_function<encoder_function<&Encoder::token_states>>();
  type.attr("score") = make_function<encoder_function<&Encoder::score_ids>>();
  type.attr("logits") = make_function<encoder_function<&Encoder::logits_of_ids>>();
}

}  // namespace raglan::python
