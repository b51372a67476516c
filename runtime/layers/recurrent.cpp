#include <raglan/layers.h>

#include "generators/kernels/rnn/variants.h"
#include "runtime/core/checks.h"
#include "runtime/core/outputs.h"
#include "runtime/kernels/rnn/call.h"
#include "runtime/layers/layer_device.h"
#include "runtime/layers/layouts.h"

namespace raglan {

/// A GRU or a plain RNN has no cell state c. It ignores `c_n`, which may then be null.
class RecurrentLayer::Packed : public std::enable_shared_from_this<Packed> {
 public:
  static std::shared_ptr<const Packed> of(Cell family, const auto& weights, const RecurrentOptions& options,
                                          const Context& context) {
    return std::make_shared<const Packed>(context, recurrent::load(context, family, weights, options),
                                          options.precision);
  }

  Packed(const Context& context, const recurrent::Loaded& loaded, Precision precision)
      : layer_device(context),
        precision(precision),
        stack(context, context.allocator(), loaded.config, loaded.passes,
              WeightPacker::of(precision, context.device(), loaded.config.dtype)) {
    finish_packing(context);
  }

  [[nodiscard]] recurrent::Specs plan(const Tensor& x, const InitialState& state) const {
    check_dtype("x", x, 1U << static_cast<unsigned>(DType::float32), "float32");
    check_has_lod("x", x);
    check_rank("x", x, 2, 2);
    check_extents("x", x.spec());
    if (state.c_0 && !stack.config.has_c()) refuse(StatusCode::invalid_argument, "c_0 is only for an LSTM");
    for_each_state(state,
                   [&](const char* name, const Tensor& given) { check_same_dtype(name, given, "x", x); });
    return specs_of(stack.config, {x, state.h_0, state.c_0});
  }

  [[nodiscard]] LstmOutputs call(const Tensor& x, const InitialState& state, const Context& context) const {
    const recurrent::Specs planned = plan(x, state);
    const DeviceCall call(context);
    const Context own = checked_context(x, state, context);
    const bool has_c = stack.config.has_c();
    LstmOutputs made{allocate_output(context, planned.out), allocate_output(context, planned.h_n),
                     has_c ? allocate_output(context, planned.c_n) : Tensor()};
    run_stack(own, stack, {x, state.h_0, state.c_0}, {made.out, &made.h_n, has_c ? &made.c_n : nullptr});
    layer_device.keep_alive_for(context, *this);
    return made;
  }

  void into(Tensor& out, Tensor& h_n, Tensor* c_n, const Tensor& x, const InitialState& state,
            const Context& context) const {
    const recurrent::Specs planned = plan(x, state);
    const DeviceCall call(context);
    const Context own = checked_context(x, state, context);
    const auto check = [&](const char* name, const Tensor& output, const TensorSpec& spec,
                           std::string_view may_be) {
      check_device(name, output, context);
      check_output(name, output, spec);
      check_no_overlap(name, output, "x", x);
      for_each_state(state, [&](const char* other, const Tensor& given) {
        other == may_be ? check_no_partial_overlap(name, output, other, given)
                        : check_no_overlap(name, output, other, given);
      });
    };
    check("out", out, planned.out, "");
    check("h_n", h_n, planned.h_n, "h_0");
    check_no_overlap("out", out, "h_n", h_n);
    if (c_n != nullptr) {
      check("c_n", *c_n, planned.c_n, "c_0");
      check_no_overlap("out", out, "c_n", *c_n);
      check_no_overlap("c_n", *c_n, "h_n", h_n);
    }
    for (const Tensor* output : {&out, &h_n, c_n}) {
      if (output != nullptr) record_use(*output, gpu::Use::given_output);
    }
    run_stack(own, stack, {x, state.h_0, state.c_0}, {out, &h_n, c_n});
    layer_device.keep_alive_for(context, *this);
    adopt_lod(out, planned.out);
    adopt_lod(h_n, planned.h_n);
    if (c_n != nullptr) adopt_lod(*c_n, planned.c_n);
  }

  LayerDevice layer_device;
  Precision precision;
  recurrent::Stack stack;

 private:
  static void for_each_state(const InitialState& state, const auto& visit) {
    if (state.h_0) visit("h_0", *state.h_0);
    if (state.c_0) visit("c_0", *state.c_0);
  }

  [[nodiscard]] Context checked_context(const Tensor& x, const InitialState& state,
                                        const Context& context) const {
    Context own = layer_device.context_for(context);
    use_input("x", x, context);
    for_each_state(state, [&](const char* name, const Tensor& given) { use_input(name, given, context); });
    return own;
  }
};

namespace {

/// Converts an LSTM's outputs or specs to those of a layer that has no cell state.
template <class Pair>
Pair without_c(auto all) {
  return {std::move(all.out), std::move(all.h_n)};
}

}  // namespace

std::int64_t RecurrentLayer::input_size() const noexcept { return packed_->stack.config.input; }
std::int64_t RecurrentLayer::hidden_size() const noexcept { return packed_->stack.config.hidden; }
std::int64_t RecurrentLayer::proj_size() const noexcept { return packed_->stack.config.projection; }
std::int64_t RecurrentLayer::num_layers() const noexcept { return packed_->stack.config.layers; }
bool RecurrentLayer::bidirectional() const noexcept { return packed_->stack.config.directions == 2; }
Precision RecurrentLayer::precision() const noexcept { return packed_->precision; }
Device RecurrentLayer::device() const noexcept { return packed_->layer_device.device; }

Result<LSTM> LSTM::make(const NamedTensors& weights, const RecurrentOptions& options,
                        const Context& context) noexcept {
  return guarded("LSTM", [&] { return LSTM(Packed::of(Cell::lstm, weights, options, context)); });
}
Result<LSTM> LSTM::from_list(const TensorList& weights, const RecurrentOptions& options,
                             const Context& context) noexcept {
  return guarded("LSTM", [&] { return LSTM(Packed::of(Cell::lstm, weights, options, context)); });
}
Result<LstmOutputs> LSTM::operator()(const Tensor& x, const InitialState& state,
                                     const Context& context) const noexcept {
  return guarded("LSTM", [&] { return packed_->call(x, state, context); });
}
Status LSTM::into(Tensor& out, Tensor& h_n, Tensor& c_n, const Tensor& x, const InitialState& state,
                  const Context& context) const noexcept {
  return guarded("LSTM", [&] { packed_->into(out, h_n, &c_n, x, state, context); });
}
Result<LstmSpecs> LSTM::spec(const Tensor& x, const InitialState& state) const noexcept {
  return guarded("LSTM", [&] {
    const auto [out, h_n, c_n] = packed_->plan(x, state);
    return LstmSpecs{out, h_n, c_n};
  });
}

Result<GRU> GRU::make(const NamedTensors& weights, const RecurrentOptions& options,
                      const Context& context) noexcept {
  return guarded("GRU", [&] { return GRU(Packed::of(Cell::gru, weights, options, context)); });
}
Result<GRU> GRU::from_list(const TensorList& weights, const RecurrentOptions& options,
                           const Context& context) noexcept {
  return guarded("GRU", [&] { return GRU(Packed::of(Cell::gru, weights, options, context)); });
}
Result<GruOutputs> GRU::operator()(const Tensor& x, const InitialState& state,
                                   const Context& context) const noexcept {
  return guarded("GRU", [&] { return without_c<GruOutputs>(packed_->call(x, state, context)); });
}
Status GRU::into(Tensor& out, Tensor& h_n, const Tensor& x, const InitialState& state,
                 const Context& context) const noexcept {
  return guarded("GRU", [&] { packed_->into(out, h_n, nullptr, x, state, context); });
}
Result<GruSpecs> GRU::spec(const Tensor& x, const InitialState& state) const noexcept {
  return guarded("GRU", [&] { return without_c<GruSpecs>(packed_->plan(x, state)); });
}

Result<RNN> RNN::make(const NamedTensors& weights, const RecurrentOptions& options,
                      const Context& context) noexcept {
  return guarded("RNN", [&] { return RNN(Packed::of(Cell::plain, weights, options, context)); });
}
Result<RNN> RNN::from_list(const TensorList& weights, const RecurrentOptions& options,
                           const Context& context) noexcept {
  return guarded("RNN", [&] { return RNN(Packed::of(Cell::plain, weights, options, context)); });
}
Result<RnnOutputs> RNN::operator()(const Tensor& x, const InitialState& state,
                                   const Context& context) const noexcept {
  return guarded("RNN", [&] { return without_c<RnnOutputs>(packed_->call(x, state, context)); });
}
Status RNN::into(Tensor& out, Tensor& h_n, const Tensor& x, const InitialState& state,
                 const Context& context) const noexcept {
  return guarded("RNN", [&] { packed_->into(out, h_n, nullptr, x, state, context); });
}
Result<RnnSpecs> RNN::spec(const Tensor& x, const InitialState& state) const noexcept {
  return guarded("RNN", [&] { return without_c<RnnSpecs>(packed_->plan(x, state)); });
}

}  // namespace raglan
