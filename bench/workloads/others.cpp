// The comparisons that an operator's declaration cannot describe: prepared layers, calls that are too small
// to time through the registry, a strided operand, a chain of views, and particular initializers.
#include <raglan/layers.h>

#include <algorithm>
#include <cstring>

#include "bench/baselines/other_loops.h"
#include "bench/workloads/workloads.h"

namespace raglan::bench {
namespace {

using registry::Call;

/// A prepared layer runs on the workloads of its operator.
void add_layer(const std::string& title, const std::string& op_name, const TypedCall& typed) {
  const decl::Op& op = gen::op_named(op_name);
  for (const decl::Workload& workload : gen::workloads_of(op)) add_workload(title, op, workload, typed);
}

auto linear(Call& call) {
  const LinearOptions options{.gated =
                                  call.output<Tensor>("out").shape()[1] < call.input<Tensor>("w").shape()[1]};
  return [layer = *Linear::make(call.input<Tensor>("w"), WeightOrder::in_out, options),
          x = call.input<Tensor>("x"), out = call.output<Tensor>("out")](const Context& context) mutable {
    return layer.into(out, x, context);
  };
}

template <class Layer>
std::function<Status(const Context&)> recurrent(Call& call) {
  const Layer layer = *Layer::from_list(call.input<TensorList>("weights"), {.bias = false});
  const Tensor x = call.input<Tensor>("x");
  return [=, out = call.output<Tensor>("out"), last = *layer(x)](const Context& context) mutable {
    if constexpr (std::is_same_v<Layer, LSTM>) {
      return layer.into(out, last.h_n, last.c_n, x, {}, context);
    } else {
      return layer.into(out, last.h_n, x, {}, context);
    }
  };
}

void add_small_calls() {
  add_workload("small elementwise_add", gen::op_named("elementwise_add"),
               {.attrs = {{"axis", 1}}, .shapes = {{"x", {4, 8}}, {"y", {8}}}}, [](Call& call) {
                 return [x = call.input<Tensor>("x"), y = call.input<Tensor>("y"),
                         out = call.output<Tensor>("out")](const Context& context) mutable {
                   return elementwise_add_into(out, x, y, {.axis = 1}, context);
                 };
               });
  add_workload("small clip", gen::op_named("clip"), {.shapes = {{"x", {4, 8}}}}, [](Call& call) {
    return [x = call.input<Tensor>("x"), out = call.output<Tensor>("out")](const Context& context) mutable {
      return clip_into(out, x, 0.25, 0.75, context);
    };
  });
}

Comparison transposed_addition(std::int64_t side) {
  const Tensor x = random_tensor({side, side});
  const Tensor y = random_tensor({side, side});
  const Tensor result = *x.clone();
  return {
      [x, transposed = *transpose(y, {1, 0}), out = result](const Context& context) mutable {
        return elementwise_add_into(out, x, transposed, {}, context);
      },
      {.inputs = {x, y}, .loop = [=](float* out) { plain::add_transposed(floats(x), floats(y), out, side); }},
      result,
      side};
}

/// Three views are taken, each of the one before. Only the last one copies.
Comparison chain_of_views() {
  const Tensor x = Batch::from_file("sentences").random_rows(1);
  const Tensor offsets = *Tensor::from_values(x.lod().offsets(0), {x.lod().sequences() + 1});
  const Tensor dense = *x.with_lod({});
  const Tensor result = *dense.clone();
  return {[=, out = result](const Context& context) mutable {
            const Tensor ragged = *lod_reset(*lod_append(dense, {.y = offsets}), {.y = offsets});
            return sequence_reshape_into(out, ragged, 1, context);
          },
          {.loop =
               [=](float* out) {
                 const std::vector<std::int64_t> lod(ids_in(offsets).begin(), ids_in(offsets).end());
                 if (std::ranges::is_sorted(lod)) std::memcpy(out, x.data(), bytes_in(x));
               }},
          result,
          x.shape()[0]};
}

void add_initializer(const std::string& name, const Initializer& initializer,
                     void (*loop)(float*, std::int64_t)) {
  add_comparison("initialize " + name + " 16M", [=]() -> Comparison {
    constexpr std::int64_t count = 1 << 24;
    const Tensor result = *full({count}, 0);
    return {[=, out = result](const Context& context) mutable {
              return init::fill(out, initializer, {}, context);
            },
            {.limit = Limit::fill, .inputs = {result}, .loop = [=](float* out) { loop(out, count); }},
            result,
            count};
  });
}

}  // namespace

void add_other_workloads() {
  add_layer("Linear", "fc", linear);
  add_layer("LSTM", "lstm", recurrent<LSTM>);
  add_layer("GRU", "gru", recurrent<GRU>);
  add_layer("RNN", "rnn", recurrent<RNN>);
  add_small_calls();
  for (const std::int64_t side : {1000, 1024}) {
    add_comparison("elementwise_add " + to_string(Shape({side, side})) + " transposed",
                   [side] { return transposed_addition(side); });
  }
  add_comparison("views sentences x 1", chain_of_views);
  add_initializer("uniform", init::Uniform{1}, plain::uniform);
  add_initializer("normal", init::Normal{1}, plain::normal);
  add_initializer("truncatednormal", init::TruncatedNormal{.sigma = 1}, plain::truncated_normal);
}

}  // namespace raglan::bench
