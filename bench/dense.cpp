#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

Race race_like(const TensorList& inputs) { return {inputs, *inputs[0].clone(), inputs[0].shape()[0]}; }

void add_binary(const std::string& op, IntList x_sizes, IntList y_sizes, int axis) {
  const Shape x_shape(x_sizes);
  const Shape y_shape(y_sizes);
  add_race(op + " " + to_string(x_shape) + " " + to_string(y_shape), [=, adds = op == "add"] {
    const Tensor x = random_tensor(x_shape);
    const Tensor y = random_tensor(y_shape);
    const std::int64_t outer = Shape({x_shape.begin(), x_shape.begin() + axis}).elements();
    const plain::Broadcast sizes{outer, y.elements(), x.elements() / y.elements() / outer};
    Race race = race_like({x, y});
    race.raglan = [=](Tensor& out, const Context& context) {
      return adds ? elementwise_add_into(out, x, y, {.axis = axis}, context)
                  : elementwise_mul_into(out, x, y, {.axis = axis}, context);
    };
    race.plain = [=](float* out) { (adds ? plain::add : plain::multiply)(floats(x), floats(y), out, sizes); };
    return race;
  });
}

void add_transposed(std::int64_t side) {
  add_race("add " + to_string(Shape({side, side})) + " transposed", [side] {
    const Tensor x = random_tensor({side, side});
    const Tensor y = random_tensor({side, side});
    Race race = race_like({x, y});
    race.raglan = [x, turned = *transpose(y, {1, 0})](Tensor& out, const Context& context) {
      return elementwise_add_into(out, x, turned, {}, context);
    };
    race.plain = [=](float* out) { plain::add_transposed(floats(x), floats(y), out, side); };
    return race;
  });
}

using Unary = Status (*)(Tensor& out, const Tensor& x, const Context& context);

void add_unary(const std::string& op, Unary raglan, void (*loop)(const float*, float*, plain::Size),
               IntList sizes = {512, 384}) {
  add_race(op + " " + to_string(Shape(sizes)), [=, shape = Shape(sizes)] {
    const Tensor x = *abs(random_tensor(shape));
    Race race = race_like({x});
    if (op == "fill") race.limit = Limit::fill;
    race.raglan = [=](Tensor& out, const Context& context) { return raglan(out, x, context); };
    race.plain = [=](float* out) { loop(floats(x), out, x.elements()); };
    return race;
  });
}

Status clip_middle(Tensor& out, const Tensor& x, const Context& context) {
  return clip_into(out, x, 0.25, 0.75, context);
}

}  // namespace

void add_dense_races() {
  for (const char* op : {"add", "mul"}) {
    add_binary(op, {64, 128, 32}, {128}, 1);
    add_binary(op, {4096, 384}, {384}, 1);
    add_binary(op, {16384, 64}, {64}, 1);
    add_binary(op, {65536, 16}, {16}, 1);
    add_binary(op, {65536, 3}, {3}, 1);
    add_binary(op, {65536, 3}, {65536}, 0);
    add_binary(op, {16, 64, 7, 7}, {64}, 1);
    add_binary(op, {2048, 2048}, {2048, 2048}, 0);
  }
  add_binary("add", {4, 8}, {8}, 1);
  add_transposed(1000);
  add_transposed(1024);

  add_unary("clip", clip_middle, plain::clip);
  add_unary("clip", clip_middle, plain::clip, {65536, 16});
  add_unary("clip", clip_middle, plain::clip, {4, 8});
  add_unary(
      "clip_by_norm",
      [](Tensor& out, const Tensor& x, const Context& c) { return clip_by_norm_into(out, x, 1, c); },
      plain::clip_by_norm);
  add_unary(
      "scale",
      [](Tensor& out, const Tensor& x, const Context& c) {
        return scale_into(out, x, {.scale = 2, .bias = 1}, c);
      },
      plain::scale);
  add_unary(
      "fill", [](Tensor& out, const Tensor& x, const Context& c) { return fill_into(out, x, 0.5, c); },
      plain::fill);
  add_unary("relu", relu_into, plain::relu);
  add_unary(
      "leaky_relu",
      [](Tensor& out, const Tensor& x, const Context& c) { return leaky_relu_into(out, x, {}, c); },
      plain::leaky_relu);
  add_unary("abs", abs_into, plain::abs);
  add_unary("sqrt", sqrt_into, plain::sqrt);
  add_unary("exp", exp_into, plain::exp);
  add_unary("log", log_into, plain::log);
  add_unary("tanh", tanh_into, plain::tanh);
  add_unary("sigmoid", sigmoid_into, plain::sigmoid);
}

}  // namespace raglan::bench
