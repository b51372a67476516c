#include "generators/interface/emit/host.h"

#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

bool has_plan_struct(const Op& op) { return op.outputs.size() > 1 || op.form == Form::data_dependent; }

void add_elementwise_host(Code& code, const OpFile& file, const Op& op) {
  const auto spec = [](const Output& output) {
    const std::string dtype =
        output.dtype ? format("DType($)", static_cast<int>(*output.dtype)) : "x.dtype()";
    return format("{$, x.shape(), x.lod()}", dtype);
  };
  const auto constant = [](const Attr& attr) { return format("args.$.bits", attr.name); };
  code.line("inline $ plan(const $& args) {\n  const Tensor& x = args.$;", plan_type(file), args_type(file),
            op.inputs[0].name);
  code.line(has_plan_struct(op) ? "  return {$};\n}\n" : "  return $;\n}\n", join(op.outputs, ", ", spec));
  code.line("inline void run(const Context& context, const $& args, $) {", args_type(file),
            join(op.outputs, ", ", output_parameter));
  code.line("  const Tensor& x = args.$;", op.inputs[0].name);
  code.line(
      "  map_elements(context, args.kernel(x.dtype()), {.inputs = {x}, .outputs = {$}, .constants = "
      "{$}});\n}",
      join(op.outputs, ", ", &Output::name), join(op.attrs, ", ", constant));
}

}  // namespace

std::string args_type(const OpFile& file) { return camel_case(file.name) + "Args"; }

std::string plan_type(const OpFile& file) {
  const Op& op = *file.ops[0];
  return has_plan_struct(op) ? camel_case(file.name) + "Plan" : spec_type(op.outputs[0].kind);
}

std::string planned_spec(const Op& op, const Output& output) {
  return has_plan_struct(op) ? "planned." + output.name : "planned";
}

std::vector<Output> written_outputs(const Op& op) {
  return op.form == Form::derived ? optional_outputs(op) : op.outputs;
}

std::string output_parameter(const Output& output) {
  return format("const $$ $", value_type(output.kind), output.optional ? "*" : "&", output.name);
}

bool is_given_name(const OpFile& file) { return file.ops.size() > 1; }

bool is_given_kernel(const OpFile& file) {
  const Op& op = *file.ops[0];
  return op.form == Form::elementwise ||
         (is_given_name(file) && std::ranges::count(file.kernels, op.name) != 0);
}

std::string host_header(const OpFile& file) {
  const Op& op = *file.ops[0];
  const std::string outputs = join(written_outputs(op), ", ", output_parameter);
  Code code = header_file().line("#include <raglan/choices.h>\n\n#include \"runtime/ops/common/host.h\"");
  if (is_given_kernel(file)) code.line("#include \"runtime/kernels/elementwise/elementwise.h\"");
  code.line("\nnamespace raglan::ops {\n\nstruct $ {", args_type(file));
  for (const Input& input : op.inputs) code.line("  const $& $;", input_type(input), input.name);
  for (const Attr& attr : op.attrs) {
    code.line("  $ $;", attr.type == AttrType::element ? "Element" : parameter_type(attr), attr.name);
  }
  if (is_given_name(file)) code.line("  const char* op;");
  if (is_given_kernel(file)) code.line("  ElementwiseKernel (*kernel)(DType);");
  code.line("};\n");
  if (has_plan_struct(op)) {
    code.line("struct $ {", plan_type(file));
    for (const Output& output : op.outputs) code.line("  $ $;", spec_type(output.kind), output.name);
    if (op.form == Form::data_dependent) code.line("  std::function<void($)> write;", outputs);
    code.line("};\n");
  }
  switch (op.form) {
    case Form::computed:
      code.line("$ plan(const $& args);", plan_type(file), args_type(file));
      code.line("void run(const Context& context, const $& args, $);", args_type(file), outputs);
      break;
    case Form::derived:
      code.line("$ plan(const $& args);", plan_type(file), args_type(file));
      code.line("$ derive(const Context& context, const $& args, const $& out$$);",
                value_type(op.outputs[0].kind), args_type(file), plan_type(file), outputs.empty() ? "" : ", ",
                outputs);
      break;
    case Form::data_dependent:
      code.line("$ plan(const Context& context, const $& args);", plan_type(file), args_type(file));
      break;
    case Form::elementwise: add_elementwise_host(code, file, op); break;
  }
  return code.line("\n}  // namespace raglan::ops").text();
}

}  // namespace raglan::gen
