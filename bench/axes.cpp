#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

/// Each works along the middle one of three dimensions.
void add_along(const std::string& op, plain::Broadcast sizes,
               const std::function<void(Race&, const Tensor& x)>& enter) {
  const Shape shape({sizes.outer, sizes.middle, sizes.inner});
  add_race(op + " " + to_string(shape), [=] {
    const Tensor x = random_tensor(shape);
    Race race{.inputs = {x},
              .result = random_tensor({sizes.outer, sizes.inner}),
              .rows = sizes.outer,
              .limit = Limit::read};
    enter(race, x);
    return race;
  });
}

void add_reductions(plain::Broadcast sizes) {
  const auto add = [=](const char* op, auto reduce_into, auto loop) {
    add_along(op, sizes, [=](Race& race, const Tensor& x) {
      race.raglan = [=](Tensor& out, const Context& context) { return reduce_into(out, x, 1, {}, context); };
      race.plain = [=](float* out) { loop(floats(x), out, sizes); };
    });
  };
  add("reduce_sum", reduce_sum_into, plain::sum_along);
  add("reduce_mean", reduce_mean_into, plain::mean_along);
  add("reduce_max", reduce_max_into, plain::max_along);
  add_along("arg_max", sizes, [=](Race& race, const Tensor& x) {
    race.result = *arg_max(x, 1);
    race.raglan = [=](Tensor& out, const Context& context) { return arg_max_into(out, x, 1, {}, context); };
    race.plain_ids = [=](std::int64_t* out) { plain::arg_max_along(floats(x), out, sizes); };
  });
}

void add_moves(plain::Broadcast sizes) {
  add_along("gather", sizes, [=](Race& race, const Tensor& x) {
    const Tensor index = random_ids(sizes.middle, sizes.middle);
    race.limit = Limit::copy;
    race.result = *x.clone();
    race.raglan = [=](Tensor& out, const Context& context) {
      return gather_into(out, x, index, {.axis = 1}, context);
    };
    race.plain = [=](float* out) { plain::gather_along(floats(x), ids_in(index), out, sizes); };
  });
  add_along("concat", sizes, [=](Race& race, const Tensor& x) {
    const TensorList xs{x, *x.clone()};
    race.limit = Limit::copy;
    race.result = *concat(xs, {.axis = 1});
    race.inputs = {*race.result.clone()};
    race.raglan = [=](Tensor& out, const Context& context) {
      return concat_into(out, xs, {.axis = 1}, context);
    };
    race.plain = [=](float* out) { plain::concat_along(floats(xs[0]), floats(xs[1]), out, sizes); };
  });
}

}  // namespace

void add_axis_races() {
  for (const plain::Broadcast sizes :
       {plain::Broadcast{2048, 384, 1}, {32768, 32, 1}, {65536, 5, 1}, {1, 2048, 384}, {512, 8, 64}}) {
    add_reductions(sizes);
    add_moves(sizes);
  }
}

}  // namespace raglan::bench
