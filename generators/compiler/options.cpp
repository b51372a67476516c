#include "generators/compiler/options.h"

#include "generators/compiler/isas.h"

namespace raglan::gen {
namespace {

using Halide::Target;

/// Returns the target's name in the tuning database. "host" shares the entries of its instruction set.
std::string tuning_target_name(const std::string& isa, const Target& target) {
  if (isa.empty()) return "gpu";
  if (isa != "host") return isa;
  if (target.arch == Target::ARM) return "neon";
  if (target.natural_vector_size<float>() == 16) return "avx512";
  return target.has_feature(Target::AVX2) ? "avx2" : "sse41";
}

}  // namespace

Target CompileOptions::target_for(const std::string& isa) const {
  // CPU kernels are serial and never allocate, and the host has checked their arguments. With the assertions
  // off they call nothing in Halide's runtime, so that runtime is not linked and cannot clash with an
  // application's own copy.
  Target target(Isa::named(isa).halide_target + "-no_runtime-no_bounds_query-large_buffers-strict_float");
  // An autoscheduler's kernels need the runtime: they may allocate, and their assertions may refuse a shape.
  if (!autoscheduler.empty()) return target.without_feature(Target::NoRuntime);
  target.set_feature(checked ? Target::CheckUnsafePromises : Target::NoAsserts);
  target.set_feature(Target::ASAN, checked);
  target.set_feature(Target::TSAN, tsan);
  return target;
}

Scheduling CompileOptions::scheduling_of(const Kernel::Variant& variant, const std::string& isa) const {
  // PTX and OpenCL C both come from one lowering. It targets OpenCL, because that runtime costs Halide
  // nothing to prepare.
  const Target target =
      isa.empty() ? target_for(gpu_host).with_feature(Target::OpenCL).with_feature(Target::CLDoubles)
                  : target_for(isa);
  const auto dtype = std::ranges::find_if(
      variant.keys, [](const Key& key) { return key.type == "DType" || key.type == "int"; });
  return {target,
          {tuning, dtype != variant.keys.end() ? dtype->name : "any", tuning_target_name(isa, target)},
          isa.empty() ? schedules::Extension::none : Isa::named(isa).extension};
}

}  // namespace raglan::gen
