#include "bench/plain_loops.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

void add_draws(const std::string& name, const Initializer& initializer, void (*loop)(float*, plain::Size)) {
  add_race(name + " 16M", [=] {
    constexpr std::int64_t count = 1 << 24;
    const Tensor result = *full({count}, 0);
    return Race{.inputs = {result},
                .result = result,
                .rows = count,
                .limit = Limit::fill,
                .raglan = [=](Tensor& out,
                              const Context& context) { return init::fill(out, initializer, {}, context); },
                .plain = [=](float* out) { loop(out, count); }};
  });
}

}  // namespace

void add_initializer_races() {
  add_draws("uniform", init::Uniform{1}, plain::uniform);
  add_draws("normal", init::Normal{1}, plain::normal);
  add_draws("truncated normal", init::TruncatedNormal{.sigma = 1}, plain::truncated_normal);
}

}  // namespace raglan::bench
