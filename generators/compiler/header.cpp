#include "generators/compiler/header.h"

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

std::string parameter_type(const Halide::Argument& argument) {
  if (argument.is_buffer()) return "halide_buffer_t*";
  const Halide::Type type = argument.type;
  if (type.is_bool()) return "bool";
  if (type.is_float()) return type.bits() == 32 ? "float" : "double";
  return (type.is_uint() ? "std::uint" : "std::int") + std::to_string(type.bits()) + "_t";
}

/// Halide calls the parts of a tuple "out.0", "out.1" and so on, and may add a suffix such as "$1" to any
/// name.
std::string parameter_name(const Kernel& kernel, const std::string& name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos) return name.substr(0, name.find('$'));
  const std::size_t part = std::stoul(name.substr(dot + 1));
  if (part >= kernel.outputs.size()) {
    throw std::logic_error(format("$ needs a name for each of its outputs", kernel.name));
  }
  return kernel.outputs[part];
}

}  // namespace

void Header::set_parameters(const std::vector<Halide::Internal::LoweredArgument>& parameters) {
  types_.clear();
  names_.clear();
  parameters_.clear();
  for (const Halide::Argument& parameter : parameters) {
    types_.push_back(parameter_type(parameter));
    names_.push_back(parameter_name(kernel_, parameter.name));
    parameters_.push_back(format("$ $", types_.back(), names_.back()));
  }
}

void Header::add_build(std::size_t variant, const std::string& isa,
                       const Halide::Internal::LoweredFunc& function) {
  set_parameters(function.args);
  declarations_ += format("int $($);\n", function.name, join(parameters_));
  builds_[variant].push_back(format("{cpu::$, $}", isa, function.name));
}

std::string Header::args_type() const {
  return camel_case(kernel_.arguments_of.empty() ? kernel_.name : kernel_.arguments_of) + "Args";
}

std::string Header::args_struct() const {
  Code code;
  code.line("struct $ {", args_type());
  for (const std::string& parameter : parameters_) code.line("  $;", parameter);
  code.line("\n  template <class... Before>\n  using Entry = int (*)(Before..., $);", join(types_));
  code.line("  void pass_to(auto entry, auto... leading) const { entry(leading..., $); }", join(names_));
  return code.line("};").text();
}

std::string Header::selection_code(std::size_t variant, Backends backends) const {
  const std::string on_gpu = format("gpu::Kernel<$>{$, $}", args_type(), gpu_symbol(kernel_), variant);
  if (backends == Backends::gpu) return format("return $;", on_gpu);
  const std::string on_cpu = format("select_isa<Kernel<$>>(builds, $ + $)", args_type(),
                                    knobs_symbol(kernel_), variant * builds_[variant].size());
  return format(
      "static constexpr IsaBuild<Kernel<$>> builds[] = {$};\n      return $;", args_type(),
      join(builds_[variant]),
      backends == Backends::cpu ? on_cpu : format("DeviceKernel<$>{$, $}", args_type(), on_cpu, on_gpu));
}

std::string Header::text(Backends backends) const {
  const bool has_own_args = kernel_.arguments_of.empty();
  Code code;
  code.line("// Generated with the kernel. Do not edit.\n#pragma once\n");
  code.line(R"(#include "$.h")",
            has_own_args ? "runtime/dispatch/kernel" : "kernels/" + kernel_.arguments_of);
  code.line("\nextern \"C\" {\n$", declarations_);
  if (backends != Backends::gpu) code.line("extern $;", knobs_declaration(kernel_));
  if (backends != Backends::cpu) {
    code.line("[[gnu::weak]] int $(raglan::gpu::Launch* launch, int variant, $);", gpu_symbol(kernel_),
              join(parameters_));
  }
  code.line("}\n\nnamespace raglan {");
  std::vector<std::string> parameters;
  std::vector<std::string> names;
  for (const Key& key : kernel_.variants[0].keys) {
    if (key.type != "int") code.line("enum class $ : std::uint8_t;", key.type);
    names.push_back(format("key$", names.size()));
    parameters.push_back(format("$ $", key.type, names.back()));
  }
  code.line("\nnamespace kernels {\n\n$", has_own_args ? args_struct() : "");
  code.line("inline auto $($) {\n  switch (variant_number($)) {", kernel_.name, join(parameters),
            join(names));
  for (std::size_t i = 0; i < builds_.size(); ++i) {
    code.line("    case variant_number($): {\n      $\n    }",
              join(kernel_.variants[i].keys, ", ", &Key::value), selection_code(i, backends));
  }
  code.line("    default: refuse_missing_variant(\"$\");\n  }\n}\n", kernel_.name);
  return code.line("}  // namespace kernels\n}  // namespace raglan").text();
}

}  // namespace raglan::gen
