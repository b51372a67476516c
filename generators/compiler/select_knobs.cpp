#include "generators/compiler/select_knobs.h"

#include "generators/interface/text/text.h"

namespace raglan::gen {

void select_knobs(const Kernel& kernel, const CompileOptions& options) {
  const bool on_gpu = !options.gpu_host.empty();
  tuning::Database read;
  std::string rows;
  for (const Kernel::Variant& variant : kernel.variants) {
    for (const std::string& isa : on_gpu ? std::vector<std::string>(1) : options.isas) {
      Scheduling scheduling = options.scheduling_of(variant, isa);
      variant.read_knobs(scheduling);
      const tuning::Knobs& knobs = scheduling.knobs;
      if (!knobs.entry().empty()) read[knobs.entry()].insert(knobs.read().begin(), knobs.read().end());
      rows += "    {";
      for (const char* name : {"task_kib", "streamed_mib", "tallest_tile", "usual_tile"}) {
        rows += std::string(".") + name + " = " + std::to_string(knobs.for_host(name)) + ", ";
      }
      rows += "},\n";
    }
  }
  write_if_changed(options.folder / (kernel.name + (on_gpu ? ".gpu.ini" : ".cpu.ini")),
                   tuning::text_of(read));
  if (on_gpu) return;
  write_if_changed(options.folder / (kernel.name + ".knobs.cpp"),
                   "// Generated with the kernel. Do not edit.\n#include "
                   "\"runtime/dispatch/host_knobs.h\"\n\nextern \"C\" " +
                       Header::knobs_declaration(kernel) + " = {\n" + rows + "};\n");
}

}  // namespace raglan::gen
