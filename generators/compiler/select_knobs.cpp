#include "generators/compiler/select_knobs.h"

#include <algorithm>
#include <array>

#include "generators/compiler/knob_files.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

/// Variants that share an entry may lower a knob to different limits. The highest of their values changes
/// whenever any of them does, so it is the one to record.
void keep_highest(tuning::Settings& recorded, const tuning::Settings& read) {
  for (const auto& [name, value] : read) {
    int& highest = recorded.try_emplace(name, value).first->second;
    highest = std::max(highest, value);
  }
}

}  // namespace

void select_knobs(const Kernel& kernel, const CompileOptions& options) {
  // The members of `HostKnobs`, in order.
  constexpr std::array host_knobs{"task_kib", "streamed_mib", "max_tile_rows", "tile_rows"};
  const bool on_gpu = !options.gpu_host.empty();
  tuning::Database read;
  Code table;
  table.line("// Generated with the kernel. Do not edit.\n#include \"runtime/dispatch/host_knobs.h\"\n");
  table.line(R"(extern "C" $ = {)", Header::knobs_declaration(kernel));
  for (const Kernel::Variant& variant : kernel.variants) {
    for (const std::string& isa : on_gpu ? std::vector<std::string>(1) : options.isas) {
      Scheduling scheduling = options.scheduling_of(variant, isa);
      variant.read_knobs(scheduling);
      const tuning::Knobs& knobs = scheduling.knobs;
      if (!knobs.entry().empty()) keep_highest(read[knobs.entry()], knobs.read());
      table.line("    {$},", join(host_knobs, ", ", [&](const char* name) {
                   return format(".$ = $", name, knobs.for_host(name));
                 }));
    }
  }
  write_knob_file(options.folder / format("$.$.knobs", kernel.name, on_gpu ? "gpu" : "cpu"), read);
  if (!on_gpu) write_if_changed(options.folder / format("$.knobs.cpp", kernel.name), table.line("};").text());
}

}  // namespace raglan::gen
