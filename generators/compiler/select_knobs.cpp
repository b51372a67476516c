#include "generators/compiler/select_knobs.h"

#include <array>

#include "generators/compiler/knob_files.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {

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
      if (!knobs.entry().empty()) read[knobs.entry()].insert(knobs.read().begin(), knobs.read().end());
      table.line("    {$},", join(host_knobs, ", ", [&](const char* name) {
                   return format(".$ = $", name, knobs.for_host(name));
                 }));
    }
  }
  write_knob_file(options.folder / format("$.$.knobs", kernel.name, on_gpu ? "gpu" : "cpu"), read);
  if (!on_gpu) write_if_changed(options.folder / format("$.knobs.cpp", kernel.name), table.line("};").text());
}

}  // namespace raglan::gen
