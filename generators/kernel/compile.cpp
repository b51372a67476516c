#include "generators/kernel/compile.h"

#include <cstring>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "generators/declaration/text_file.h"
#include "generators/kernel/multiply_add.h"

namespace raglan::gen {
namespace {

using Halide::Target;
namespace ir = Halide::Internal;

Target target_for(const std::string& isa, const CompileOptions& options) {
  static const std::map<std::string, std::string> machines{
      {"host", "host"},
      {"sse41", "x86-64-linux-sse41"},
      {"avx2", "x86-64-linux-sse41-avx-avx2-fma-f16c"},
      {"avx512", "x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_skylake"},
      {"neon", "arm-64-linux"}};
  if (!machines.contains(isa)) throw std::invalid_argument("unknown instruction set " + isa);
  // CPU kernels are serial and never allocate, and the host has checked their arguments. With the assertions
  // off they call nothing in Halide's runtime, so none is linked and none can clash with an application's.
  Target target(machines.at(isa) + "-no_runtime-no_bounds_query-large_buffers-strict_float");
  target.set_feature(options.checked ? Target::CheckUnsafePromises : Target::NoAsserts);
  target.set_feature(Target::ASAN, options.asan);
  return target;
}

/// Sends a checked kernel's failed assertions to Raglan, so that it needs no Halide runtime either.
class ReportToRaglan : public ir::IRMutator {
  using IRMutator::visit;

  Halide::Expr visit(const ir::Call* call) override {
    if (!call->name.starts_with("halide_error")) return IRMutator::visit(call);
    std::ostringstream text;
    text << Halide::Expr(call);
    return ir::Call::make(call->type, "raglankernel_check_failed", {text.str().substr(0, 200)},
                          ir::Call::Extern);
  }
};

/// Halide warns that float16 is emulated even where it only converts, with the CPU's own instructions.
class QuietAboutFloat16 : public Halide::CompileTimeErrorReporter {
  void warning(const char* message) override {
    if (std::strstr(message, "float16 type operation is emulated") == nullptr) std::cerr << message;
  }
  [[noreturn]] void error(const char* message) override { throw std::runtime_error(message); }
};

Halide::Module lower(const Kernel::Variant& variant, const std::string& symbol, const Target& target,
                     Knobs& knobs) {
  Halide::Module module = variant.lower(symbol, target, knobs);
  for (ir::LoweredFunc& function : module.functions()) {
    function.linkage = Halide::LinkageType::External;  // No argv wrapper and no metadata.
    function.body = ReportToRaglan().mutate(function.body);
  }
  return module;
}

std::string parameter_type(const Halide::Argument& argument) {
  if (argument.is_buffer()) return "halide_buffer_t*";
  const Halide::Type type = argument.type;
  if (type.is_bool()) return "bool";
  if (type.is_float()) return type.bits() == 32 ? "float" : "double";
  return (type.is_uint() ? "std::uint" : "std::int") + std::to_string(type.bits()) + "_t";
}

/// The header through which the host picks a variant and an instruction set.
class Header {
 public:
  explicit Header(const Kernel& kernel) : kernel_(kernel), builds_(kernel.variants.size()) {}

  void add(std::size_t variant, const std::string& isa, const ir::LoweredFunc& function, const Knobs& knobs) {
    std::vector<std::string> named;
    types_.clear();
    for (const Halide::Argument& argument : function.args) {
      types_.push_back(parameter_type(argument));
      named.push_back(types_.back() + " " + argument.name.substr(0, argument.name.find_first_of(".$")) +
                      (argument.name.ends_with(".1") ? "_1" : ""));
    }
    declarations_ << "int " << function.name << "(" << join(named) << ");\n";
    builds_[variant].push_back("{Isa::" + isa + ", {" + function.name + ", " +
                               std::to_string(knobs.task_bytes()) + "}}");
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream out;
    out << "// Generated with the kernel. Do not edit.\n#pragma once\n\n"
        << "#include \"runtime/launch/kernel.h\"\n\nextern \"C\" {\n"
        << declarations_.str() << "}\n\nnamespace raglan {\n";
    std::vector<std::string> parameters;
    std::vector<std::string> names;
    for (const Key& key : kernel_.variants[0].keys) {
      if (key.type != "int") out << "enum class " << key.type << " : std::uint8_t;\n";
      names.push_back("key" + std::to_string(names.size()));
      parameters.push_back(key.type + " " + names.back());
    }
    out << "\nnamespace kernels {\n\ninline auto " << kernel_.name << "(" << join(parameters) << ") {\n"
        << "  using Code = Kernel<" << join(types_) << ">;\n"
        << "  switch (variant_number(" << join(names) << ")) {\n";
    for (std::size_t i = 0; i < builds_.size(); ++i) {
      std::vector<std::string> values;
      for (const Key& key : kernel_.variants[i].keys) values.push_back(std::to_string(key.value));
      out << "    case variant_number(" << join(values) << "): {\n"
          << "      static constexpr Build<Code> builds[] = {" << join(builds_[i]) << "};\n"
          << "      return best_of<Code>(builds);\n    }\n";
    }
    out << "    default: refuse_missing_variant(\"" << kernel_.name << "\");\n"
        << "  }\n}\n\n}  // namespace kernels\n}  // namespace raglan\n";
    return out.str();
  }

 private:
  const Kernel& kernel_;
  std::vector<std::string> types_;
  std::ostringstream declarations_;
  std::vector<std::vector<std::string>> builds_;
};

std::string symbol_for(const Kernel& kernel, const Kernel::Variant& variant, const std::string& isa) {
  std::string symbol = "raglankernel_" + kernel.name;  // "raglan_" is the C interface's.
  for (const Key& key : variant.keys) symbol += "_" + key.name;
  return symbol + "_" + isa;
}

}  // namespace

void compile(const Kernel& kernel, const CompileOptions& options) {
  static QuietAboutFloat16 reporter;
  Halide::set_custom_compile_time_error_reporter(&reporter);
  std::filesystem::create_directories(options.folder);
  Header header(kernel);
  Knobs knobs(options.knobs);
  for (const std::string& isa : options.isas) {
    std::vector<Halide::Module> modules;
    for (const Kernel::Variant& variant : kernel.variants) {
      modules.push_back(lower(variant, symbol_for(kernel, variant, isa), target_for(isa, options), knobs));
      header.add(modules.size() - 1, isa, modules.back().functions().back(), knobs);
    }
    const std::string stem = options.folder / (kernel.name + "." + isa);
    std::map<Halide::OutputFileType, std::string> files{{Halide::OutputFileType::object, stem + ".o"}};
    if (options.listing) {
      files[Halide::OutputFileType::stmt] = stem + ".stmt";
      files[Halide::OutputFileType::assembly] = stem + ".s";
    }
    link_strictly(kernel.name, modules).compile(files);
  }
  knobs.check_all_used();
  write_if_changed(options.folder / (kernel.name + ".h"), header.text());
}

}  // namespace raglan::gen
