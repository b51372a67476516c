// The C++ side of `raglan.Encoder`.
#include "bindings/python/module.h"
#include "bindings/python/texts.h"
#include "models/text/windows.h"

namespace raglan::python {
namespace {

Encoder load(const nb::bytes& folder, nb::handle device, nb::handle precision) {
  const EncoderLoadOptions options{.precision = from_python<Precision>({"precision", precision})};
  const std::string path = path_of(folder);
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
  if (call.has(3)) options.prompt_tokens = call.read<std::int64_t>(3);
  options.between_chunks = run_signal_handlers;
  return to_python(
      call.run([&](const Context& context) { return (encoder.*method)(ids, options, context); }));
}

template <auto method>
Function encoder_function{
    "Encoder", {"self", "ids", "token_types", "prompt_tokens"}, 3, call_encoder<method>, nullptr, 4};

WindowOptions window_options(nb::handle overlap) {
  return {optional_integer({"overlap", overlap}), OffsetUnit::characters, run_signal_handlers};
}

/// Returns the result of `find(context)` as a list of tuples.
nb::list spans_from(const Encoder& encoder, const auto& find) {
  const Context context = context_on(encoder.device());
  const Result<std::vector<TextSpan>> spans = [&] {
    const WithoutGil released;
    return guarded("Encoder", [&] { return find(context); });
  }();
  if (!spans) raise_failure(spans.status());
  nb::list all;
  for (const TextSpan& span : *spans) {
    all.append(nb::make_tuple(span.text, span.begin, span.end, to_python(span.label), span.score));
  }
  return all;
}

nb::list find_entities(const Encoder& encoder, const Tokenizer& tokenizer, std::int64_t max_tokens,
                       const nb::tuple& texts, std::uint8_t aggregation, nb::handle overlap) {
  const Utf8Views utf8(texts);
  const EntityOptions options{Aggregation{aggregation}, window_options(overlap)};
  return spans_from(encoder, [&](const Context& context) {
    return models::find_entities({encoder, tokenizer, max_tokens}, utf8.views, options, context);
  });
}

nb::list answer(const Encoder& encoder, const Tokenizer& tokenizer, std::int64_t max_tokens,
                const nb::tuple& questions, const nb::tuple& passages, std::int64_t max_answer_tokens,
                bool allow_no_answer, nb::handle overlap) {
  const Utf8Views first(questions);
  const Utf8Views second(passages);
  const AnswerOptions options{max_answer_tokens, allow_no_answer, window_options(overlap)};
  return spans_from(encoder, [&](const Context& context) {
    return models::answer({encoder, tokenizer, max_tokens}, first.views, second.views, options, context);
  });
}

nb::list labels_of(const Encoder& encoder) {
  nb::list names;
  for (const std::string& name : encoder.labels()) names.append(to_python(name));
  return names;
}

}  // namespace

void add_encoder(nb::module_& module) {
  nb::class_<Encoder> type(module, "PackedEncoder");
  type.def_static("load", load, nb::arg("folder"), nb::arg("device").none(), nb::arg("precision").none())
      .def("find_entities", find_entities, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("answer", answer, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def_prop_ro("task", [](const Encoder& encoder) { return static_cast<int>(encoder.task()); })
      .def_prop_ro("labels", labels_of)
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
  type.attr("classify") = make_function<encoder_function<&Encoder::classify_ids>>();
  type.attr("logits") = make_function<encoder_function<&Encoder::logits_of_ids>>();
}

}  // namespace raglan::python
