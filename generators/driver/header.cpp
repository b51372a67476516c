#include "generators/driver/header.h"

#include <sstream>

#include "generators/text.h"

namespace raglan::gen {
namespace {

std::string parameter_type(const Halide::Argument& argument) {
  if (argument.is_buffer()) return "halide_buffer_t*";
  const Halide::Type type = argument.type;
  if (type.is_bool()) return "bool";
  if (type.is_float()) return type.bits() == 32 ? "float" : "double";
  return (type.is_uint() ? "std::uint" : "std::int") + std::to_string(type.bits()) + "_t";
}

/// The parts of a tuple are "out.0", "out.1" and so on.
std::string parameter_name(const std::string& name) {
  const bool is_later_part = name.find('.') != std::string::npos && !name.ends_with(".0");
  return name.substr(0, name.find_first_of(".$")) + (is_later_part ? std::string{'_', name.back()} : "");
}

}  // namespace

void Header::set_parameters(const std::vector<Halide::Internal::LoweredArgument>& parameters) {
  types_.clear();
  parameters_.clear();
  for (const Halide::Argument& parameter : parameters) {
    types_.push_back(parameter_type(parameter));
    parameters_.push_back(types_.back() + " " + parameter_name(parameter.name));
  }
}

void Header::add_build(std::size_t variant, const std::string& isa,
                       const Halide::Internal::LoweredFunc& function) {
  set_parameters(function.args);
  declarations_ += "int " + function.name + "(" + join(parameters_) + ");\n";
  builds_[variant].push_back("{Isa::" + isa + ", " + function.name + "}");
}

std::string Header::choice_of(std::size_t variant, Sides sides) const {
  const std::string on_gpu = "GpuCode{" + gpu_symbol(kernel_) + ", " + std::to_string(variant) + "}";
  if (sides == Sides::gpu) return "      return " + on_gpu + ";\n";
  const std::string on_cpu = "best_of<Code>(builds, " + knobs_symbol(kernel_) + " + " +
                             std::to_string(variant * builds_[variant].size()) + ")";
  return "      static constexpr Build<Code> builds[] = {" + join(builds_[variant]) + "};\n      return " +
         (sides == Sides::cpu ? on_cpu : "TwinKernel<" + join(types_) + ">{" + on_cpu + ", " + on_gpu + "}") +
         ";\n";
}

std::string Header::text(Sides sides) const {
  std::ostringstream out;
  out << "// Generated with the kernel. Do not edit.\n#pragma once\n\n"
      << "#include \"runtime/launch/kernel.h\"\n\nextern \"C\" {\n"
      << declarations_;
  if (sides != Sides::gpu) out << "extern " << knobs_declaration(kernel_) << ";\n";
  if (sides != Sides::cpu) {
    out << "[[gnu::weak]] int " << gpu_symbol(kernel_) << "(raglan::gpu::Launch* launch, int variant, "
        << join(parameters_) << ");\n";
  }
  out << "}\n\nnamespace raglan {\n";
  std::vector<std::string> parameters;
  std::vector<std::string> names;
  for (const Key& key : kernel_.variants[0].keys) {
    if (key.type != "int") out << "enum class " << key.type << " : std::uint8_t;\n";
    names.push_back("key" + std::to_string(names.size()));
    parameters.push_back(key.type + " " + names.back());
  }
  out << "\nnamespace kernels {\n\ninline auto " << kernel_.name << "(" << join(parameters) << ") {\n";
  if (sides != Sides::gpu) out << "  using Code = Kernel<" << join(types_) << ">;\n";
  if (sides != Sides::cpu) out << "  using GpuCode = gpu::Kernel<" << join(types_) << ">;\n";
  out << "  switch (variant_number(" << join(names) << ")) {\n";
  for (std::size_t i = 0; i < builds_.size(); ++i) {
    std::vector<std::string> values;
    for (const Key& key : kernel_.variants[i].keys) values.push_back(std::to_string(key.value));
    out << "    case variant_number(" << join(values) << "): {\n" << choice_of(i, sides) << "    }\n";
  }
  out << "    default: refuse_missing_variant(\"" << kernel_.name << "\");\n"
      << "  }\n}\n\n}  // namespace kernels\n}  // namespace raglan\n";
  return out.str();
}

}  // namespace raglan::gen
