#include "generators/compiler/baseline.h"

#include <fstream>

#include "generators/compiler/passes/ragged_loops.h"

namespace raglan::gen {
namespace {

namespace ir = Halide::Internal;

using Sizes = std::map<std::pair<std::string, int>, int>;

Sizes sizes_of(const std::string& symbol, const std::filesystem::path& estimates) {
  std::ifstream file(estimates);
  Sizes sizes;
  std::string called;
  std::string argument;
  for (int dimension = 0, size = 0; file >> called >> argument >> dimension >> size;) {
    if (called == symbol) sizes[{argument, dimension}] = size;
  }
  return sizes;
}

void set_estimates(const Halide::Pipeline& pipeline, const Sizes& sizes) {
  const auto size_of = [&](const std::string& name, int dimension) {
    return sizes.contains({name, dimension}) ? sizes.at({name, dimension}) : 1;
  };
  std::vector<ir::Function> outputs;
  for (Halide::Func output : pipeline.outputs()) {
    Halide::Region region;
    for (int d = 0; d < output.dimensions(); ++d) {
      region.emplace_back(0, size_of(output.output_buffers()[0].name(), d));
    }
    outputs.push_back(output.set_estimates(region).function());
  }
  for (ir::InferredArgument& input : ir::infer_arguments({}, outputs)) {
    Halide::Parameter& parameter = input.param;
    if (!parameter.defined()) continue;
    if (!parameter.is_buffer()) {
      parameter.set_estimate(ir::make_const(parameter.type(), size_of(parameter.name(), 0)));
    }
    for (int d = 0; d < parameter.dimensions(); ++d) {
      parameter.set_min_constraint_estimate(d, 0);
      parameter.set_extent_constraint_estimate(d, size_of(parameter.name(), d));
    }
  }
}

}  // namespace

void autoschedule(Scheduling& scheduling, const std::string& symbol, const CompileOptions& options) {
  const Sizes sizes = sizes_of(symbol, options.estimates);
  if (sizes.empty()) return;
  Halide::load_plugin(options.autoscheduler);
  scheduling.autoschedule_with = [sizes, target = scheduling.target](const Halide::Pipeline& pipeline) {
    use_plain_conditions(pipeline);
    set_estimates(pipeline, sizes);
    pipeline.apply_autoscheduler(target, {"Adams2019", {{"parallelism", "1"}}});
  };
}

}  // namespace raglan::gen
