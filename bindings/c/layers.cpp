#include <raglan/c/layers.h>
#include <raglan/layers.h>

#include <variant>

#include "bindings/c/arguments.h"
#include "runtime/core/checks.h"

// These are global, like the handle types, so that argument-dependent lookup finds them.
raglan::Linear value_behind(const raglan_linear*);
std::variant<raglan::LSTM, raglan::GRU, raglan::RNN> value_behind(const raglan_recurrent*);

using namespace raglan;

namespace {

using AnyRecurrent = c::Value<raglan_recurrent>;

using c::if_given;

std::optional<Tensor> if_given(std::string_view name, const raglan_tensor* tensor) {
  return tensor != nullptr ? std::optional(c::value(name, tensor)) : std::nullopt;
}

RecurrentOptions options_of(const raglan_recurrent_options* given) {
  RecurrentOptions options;
  const std::uint32_t fields = given == nullptr ? 0 : c::checked_fields(given->fields, 12);
  if (fields > 0) options.layout = WeightLayout(c::checked_choice("layout", given->layout, 4));
  if (fields > 1 && given->prefix != nullptr) options.prefix = given->prefix;
  if (fields > 2) options.num_layers = if_given(given->num_layers);
  if (fields > 3) options.bidirectional = if_given(given->bidirectional);
  if (fields > 4) options.bias = if_given(given->bias);
  if (fields > 5) options.proj_size = if_given(given->proj_size);
  if (fields > 6) options.hidden_size = if_given(given->hidden_size);
  if (fields > 7) options.is_reverse = given->is_reverse;
  if (fields > 8) options.linear_before_reset = if_given(given->linear_before_reset);
  if (fields > 9) options.origin_mode = given->origin_mode;
  if (fields > 10) {
    options.nonlinearity = Nonlinearity(c::checked_choice("nonlinearity", given->nonlinearity, 2));
  }
  if (fields > 11) options.precision = c::precision(given->precision);
  return options;
}

/// Calls `body` with the layer as its concrete type: `LSTM`, `GRU` or `RNN`.
raglan_status with_layer(const raglan_recurrent* layer, const auto* c_n, const auto& body) {
  constexpr std::array subjects{"LSTM", "GRU", "RNN"};
  return c::call(layer != nullptr ? subjects.at(c::value("layer", layer).index()) : "recurrent", [&] {
    const AnyRecurrent& any = c::value("layer", layer);
    if (c_n != nullptr && !std::holds_alternative<LSTM>(any)) {
      refuse(StatusCode::invalid_argument, "c_n is only for an LSTM");
    }
    return std::visit(body, any);
  });
}

template <class Value>
Value get_or_default(const raglan_recurrent* layer, Value (RecurrentLayer::*getter)() const noexcept) {
  if (layer == nullptr) return {};
  return std::visit([&](const RecurrentLayer& own) { return (own.*getter)(); }, c::value("layer", layer));
}

template <class Handle, class All>
Status commit_outputs(Handle** out, Handle** h_n, Handle** c_n, Result<All> result) {
  if (!result) return result.status();
  if constexpr (requires { result->c_n; }) {
    return c::commit_all(c::OutParam("out", out, result->out), c::OutParam("h_n", h_n, result->h_n),
                         c::OutParam("c_n", c_n, result->c_n));
  } else {
    return c::commit_all(c::OutParam("out", out, result->out), c::OutParam("h_n", h_n, result->h_n));
  }
}

}  // namespace

raglan_status raglan_linear_make(raglan_linear** out, const raglan_tensor* weight, raglan_weight_order order,
                                 const raglan_linear_options* options, const raglan_context* context) {
  return c::call("Linear", [&] {
    LinearOptions given;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 4);
    if (fields > 0) given.bias = if_given("bias", options->bias);
    if (fields > 1) given.act = Activation(c::checked_choice("act", options->act, activation_count));
    if (fields > 2) given.precision = c::precision(options->precision);
    if (fields > 3) given.gated = options->gated;
    return c::commit(
        out, Linear::make(c::value("weight", weight), WeightOrder(c::checked_choice("order", order, 2)),
                          given, c::context(context)));
  });
}

void raglan_linear_free(raglan_linear* layer) { delete reinterpret_cast<Linear*>(layer); }

std::int64_t raglan_linear_input_size(const raglan_linear* layer) {
  return layer != nullptr ? c::value("layer", layer).input_size() : 0;
}
std::int64_t raglan_linear_output_size(const raglan_linear* layer) {
  return layer != nullptr ? c::value("layer", layer).output_size() : 0;
}

raglan_status raglan_linear_call(raglan_tensor** out, const raglan_linear* layer, const raglan_tensor* x,
                                 const raglan_context* context) {
  return c::call("Linear", [&] {
    return c::commit(out, c::value("layer", layer)(c::value("x", x), c::context(context)));
  });
}

raglan_status raglan_linear_into(raglan_tensor* out, const raglan_linear* layer, const raglan_tensor* x,
                                 const raglan_context* context) {
  return c::call("Linear", [&] {
    return c::value("layer", layer).into(c::destination("out", out), c::value("x", x), c::context(context));
  });
}

raglan_status raglan_linear_spec(raglan_spec** out, const raglan_linear* layer, const raglan_tensor* x) {
  return c::call("Linear", [&] { return c::commit(out, c::value("layer", layer).spec(c::value("x", x))); });
}

raglan_status raglan_recurrent_make(raglan_recurrent** out, raglan_recurrent_kind kind,
                                    const char* const* names, const raglan_tensor* const* weights,
                                    size_t size, const raglan_recurrent_options* options,
                                    const raglan_context* context) {
  const auto make = [&]<class Layer>(std::type_identity<Layer> /*type*/) {
    const Result<Layer> layer =
        names != nullptr
            ? Layer::make(c::tensors_by_name("weights", names, weights, size), options_of(options),
                          c::context(context))
            : Layer::from_list(c::vector<Tensor>("weights", weights, size, c::value<raglan_tensor>),
                               options_of(options), c::context(context));
    return layer ? c::commit_all(c::OutParam("out", out, AnyRecurrent(*layer))) : layer.status();
  };
  return c::call("recurrent", [&] {
    switch (c::checked_choice("kind", kind, 3)) {
      case RAGLAN_RECURRENT_LSTM: return make(std::type_identity<LSTM>());
      case RAGLAN_RECURRENT_GRU: return make(std::type_identity<GRU>());
      default: return make(std::type_identity<RNN>());
    }
  });
}

void raglan_recurrent_free(raglan_recurrent* layer) { delete reinterpret_cast<AnyRecurrent*>(layer); }

std::int64_t raglan_recurrent_input_size(const raglan_recurrent* layer) {
  return get_or_default(layer, &RecurrentLayer::input_size);
}
std::int64_t raglan_recurrent_hidden_size(const raglan_recurrent* layer) {
  return get_or_default(layer, &RecurrentLayer::hidden_size);
}
std::int64_t raglan_recurrent_proj_size(const raglan_recurrent* layer) {
  return get_or_default(layer, &RecurrentLayer::proj_size);
}
std::int64_t raglan_recurrent_num_layers(const raglan_recurrent* layer) {
  return get_or_default(layer, &RecurrentLayer::num_layers);
}
bool raglan_recurrent_bidirectional(const raglan_recurrent* layer) {
  return get_or_default(layer, &RecurrentLayer::bidirectional);
}

raglan_status raglan_recurrent_call(raglan_tensor** out, raglan_tensor** h_n, raglan_tensor** c_n,
                                    const raglan_recurrent* layer, const raglan_tensor* x,
                                    const raglan_tensor* h_0, const raglan_tensor* c_0,
                                    const raglan_context* context) {
  return with_layer(layer, c_n, [&](const auto& own) {
    return commit_outputs(
        out, h_n, c_n,
        own(c::value("x", x), {if_given("h_0", h_0), if_given("c_0", c_0)}, c::context(context)));
  });
}

raglan_status raglan_recurrent_into(raglan_tensor* out, raglan_tensor* h_n, raglan_tensor* c_n,
                                    const raglan_recurrent* layer, const raglan_tensor* x,
                                    const raglan_tensor* h_0, const raglan_tensor* c_0,
                                    const raglan_context* context) {
  return with_layer(layer, c_n, [&]<class Layer>(const Layer& own) {
    const auto into = [&](auto&... more) {
      return own.into(c::destination("out", out), c::destination("h_n", h_n), more..., c::value("x", x),
                      {if_given("h_0", h_0), if_given("c_0", c_0)}, c::context(context));
    };
    if constexpr (std::is_same_v<Layer, LSTM>) {
      return into(c::destination("c_n", c_n));
    } else {
      return into();
    }
  });
}

raglan_status raglan_recurrent_spec(raglan_spec** out, raglan_spec** h_n, raglan_spec** c_n,
                                    const raglan_recurrent* layer, const raglan_tensor* x,
                                    const raglan_tensor* h_0, const raglan_tensor* c_0) {
  return with_layer(layer, c_n, [&](const auto& own) {
    return commit_outputs(out, h_n, c_n,
                          own.spec(c::value("x", x), {if_given("h_0", h_0), if_given("c_0", c_0)}));
  });
}
