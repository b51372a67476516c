#include "tools/trial/candidate.h"

#include <raglan/initializer_spec.h>
#include <raglan/layers.h>

namespace raglan::trial {
namespace {

Run prepared(const std::string& op, const std::string& precision, registry::Call& call,
             const Context& context) {
  const Tensor x = call.input<Tensor>("x");
  auto& out = call.output<Tensor>("out");
  if (op == "fc") {
    return [x, &out,
            layer = *Linear::make(call.input<Tensor>("w"), WeightOrder::in_out,
                                  {.precision = *Precision::named(precision)}, context)](const Context& on) {
      layer.into(out, x, on).throw_if_error();
    };
  }
  const auto& weights = call.input<TensorList>("weights");
  auto& h_n = call.output<Tensor>("h_n");
  if (op == "gru") {
    return [x, &out, &h_n, layer = *GRU::from_list(weights, {}, context)](const Context& on) {
      layer.into(out, h_n, x, {}, on).throw_if_error();
    };
  }
  return [x, &out, &h_n, &c_n = call.output<Tensor>("c_n"), layer = *LSTM::from_list(weights, {}, context)](
             const Context& on) { layer.into(out, h_n, c_n, x, {}, on).throw_if_error(); };
}

}  // namespace

void raglan_prepare_run(Run& run, const std::string& op, bool is_prepared, const std::string& precision,
                        registry::Call& call, const Context& context) {
  if (!call.output_grads.empty()) {
    run = [&call, found = *registry::find(op)](const Context& on) {
      registry::invoke(*found, call, registry::Form::backward, on).throw_if_error();
    };
    return;
  }
  if (is_prepared) {
    run = prepared(op, precision, call, context);
    return;
  }
  registry::Call own = call;
  if (own.attrs.contains("initializer")) {
    own.attrs.at("initializer") = *init::from_spec(own.attr<std::string>("initializer"));
  }
  run = [own, found = *registry::find(op)](const Context& on) mutable {
    registry::invoke(*found, own, registry::Form::into, on).throw_if_error();
  };
}

}  // namespace raglan::trial
