#include "generators/compiler/compile.h"

#include <cstring>
#include <iostream>
#include <stdexcept>

#include "generators/compiler/baseline.h"
#include "generators/compiler/gpu/back_ends.h"
#include "generators/compiler/isas.h"
#include "generators/compiler/passes/argument_sizes.h"
#include "generators/compiler/passes/assertions.h"
#include "generators/compiler/passes/displacements.h"
#include "generators/compiler/passes/llvm_target.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/compiler/passes/stack_slots.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

namespace ir = Halide::Internal;

/// Hides Halide's warning that float16 is emulated. Halide gives it even for a kernel that only converts
/// float16, with the CPU's own instructions.
class QuietAboutFloat16 : public Halide::CompileTimeErrorReporter {
  void warning(const char* message) override {
    if (std::strstr(message, "float16 type operation is emulated") == nullptr) std::cerr << message;
  }
  [[noreturn]] void error(const char* message) override { throw std::runtime_error(message); }
};

Halide::Module lower(const Kernel::Variant& variant, const std::string& symbol, const std::string& isa,
                     const CompileOptions& options) {
  Scheduling scheduling = options.scheduling_of(variant, isa);
  if (!options.autoscheduler.empty()) autoschedule(scheduling, symbol, options);
  Halide::Module module = variant.lower(symbol, scheduling);
  redirect_failed_assertions(module);
  for (ir::LoweredFunc& function : module.functions()) {
    function.linkage = Halide::LinkageType::External;  // No argv wrapper and no metadata.
    function.body = with_own_stack_slots(with_displacements_last(function.body));
    if (options.record_sizes) record_argument_sizes(function);
  }
  return module;
}

bool is_wanted(const Kernel::Variant& variant, const std::string& isa, const CompileOptions& options) {
  if (options.only.empty()) return true;
  Scheduling scheduling = options.scheduling_of(variant, isa);
  variant.read_knobs(scheduling);
  return scheduling.knobs.entry() == options.only;
}

std::string symbol_for(const Kernel& kernel, const Kernel::Variant& variant) {
  std::string symbol = "raglankernel_" + kernel.name;  // The prefix "raglan_" belongs to the C interface.
  for (const Key& key : variant.keys) symbol += "_" + key.name;
  return symbol;
}

void write_object(const std::string& name, const std::vector<Halide::Module>& modules,
                  const std::string& stem, const CompileOptions& options) {
  std::map<Halide::OutputFileType, std::string> files{{Halide::OutputFileType::object, stem + ".o"}};
  if (options.listing) {
    files[Halide::OutputFileType::stmt] = stem + ".stmt";
    files[Halide::OutputFileType::assembly] = stem + ".s";
  }
  link_strictly(name, modules).compile(files);
}

void compile_for_cpu(const Kernel& kernel, const CompileOptions& options, Header& header) {
  const LlvmTarget llvm_target;
  for (const std::string& isa : options.isas) {
    std::vector<Halide::Module> modules;
    for (const Kernel::Variant& variant : kernel.variants) {
      if (!is_wanted(variant, isa, options)) continue;
      modules.push_back(lower(variant, symbol_for(kernel, variant) + "_" + isa, isa, options));
      header.add_build(modules.size() - 1, isa, modules.back().functions().back());
    }
    if (modules.empty() || options.lower_only) continue;
    llvm_target.set(modules, Isa::named(isa).llvm_cpu, Isa::named(isa).llvm_features);
    write_object(kernel.name, modules, options.folder / (kernel.name + "." + isa), options);
  }
}

ir::LoweredArgument scalar_parameter(const std::string& name, const Halide::Type& type) {
  return {name, Halide::Argument::InputScalar, type, 0, {}};
}

/// Makes the one function that the host calls: `raglankernel_launch_NAME(launch, variant, arguments...)`.
ir::LoweredFunc dispatcher(const Kernel& kernel, const std::vector<ir::LoweredFunc>& launchers) {
  std::vector<ir::LoweredArgument> parameters = launchers[0].args;
  std::vector<Halide::Expr> arguments;
  arguments.reserve(parameters.size());
  for (const ir::LoweredArgument& parameter : parameters) {
    arguments.push_back(parameter.is_buffer() ? ir::Variable::make(Halide::type_of<halide_buffer_t*>(),
                                                                   parameter.name + ".buffer")
                                              : ir::Variable::make(parameter.type, parameter.name));
  }
  parameters.insert(parameters.begin() + 1, scalar_parameter("variant", Halide::Int(32)));
  ir::Stmt body;
  for (int i = 0; i < std::ssize(launchers); ++i) {
    const Halide::Expr call = ir::Call::make(Halide::Int(32), launchers[i].name, arguments, ir::Call::Extern);
    body = ir::IfThenElse::make(ir::Variable::make(Halide::Int(32), "variant") == i, ir::Evaluate::make(call),
                                body);
  }
  return {Header::gpu_symbol(kernel), parameters, body, Halide::LinkageType::External};
}

void compile_for_gpu(const Kernel& kernel, const CompileOptions& options, Header& header) {
  std::vector<DeviceProgram> programs;
  std::vector<ir::LoweredFunc> launchers;
  for (const Kernel::Variant& variant : kernel.variants) {
    const std::string symbol = symbol_for(kernel, variant);
    Scheduling scheduling = options.scheduling_of(variant, "");
    const ir::LoweredFunc lowered = variant.lower(symbol, scheduling).functions().back();
    std::vector<ir::LoweredArgument> parameters = lowered.args;
    header.set_parameters(parameters);
    parameters.insert(parameters.begin(), scalar_parameter(launch_argument, Halide::Handle()));
    launchers.emplace_back(symbol, parameters, offload(lowered.body, symbol, programs),
                           Halide::LinkageType::Internal);
  }

  const DeviceCode code{ptx_of(programs), opencl_c_of(programs)};
  Halide::Module module(kernel.name, options.target_for(options.gpu_host));
  for (ir::LoweredFunc launcher : launchers) {
    launcher.body = with_code(launcher.body, code);
    module.append(launcher);
  }
  module.append(dispatcher(kernel, launchers));
  write_object(kernel.name, {module}, options.folder / (kernel.name + ".gpu"), options);

  const std::filesystem::path texts = options.folder / (kernel.name + ".gpu");
  std::filesystem::remove_all(texts);
  for (const auto& [name, loop, arguments] : programs) {
    write_if_changed(texts / (name + ".ptx"), code.ptx.at(name));
    if (!options.listing) continue;
    write_if_changed(texts / (name + ".cl"), code.opencl_c.at(name));
    write_if_changed(texts / (name + ".stmt"), to_text(loop));
  }
}

}  // namespace

void compile(const Kernel& kernel, const CompileOptions& options) {
  static QuietAboutFloat16 reporter;
  Halide::set_custom_compile_time_error_reporter(&reporter);
  std::filesystem::create_directories(options.folder);
  Header header(kernel);
  if (options.gpu_host.empty()) {
    compile_for_cpu(kernel, options, header);
  } else {
    compile_for_gpu(kernel, options, header);
  }
  if (options.header) write_if_changed(options.folder / (kernel.name + ".h"), header.text(*options.header));
}

}  // namespace raglan::gen
