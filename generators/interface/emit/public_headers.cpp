#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"
#include "generators/ops/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

void add_output_structs(Code& code, const Signatures& functions) {
  add_outputs(code, functions);
  code.line("struct $ {", functions.specs);
  for (const Output& output : functions.outputs) code.line("  $ $;", spec_type(output.kind), output.name);
  code.line("};\n");
}

void add_comment(Code& code, const Op& op, const Signatures& functions) {
  const auto item = [&](const auto& argument) {
    code.paragraph(
        "/// ", "- `" + argument.name + "` (" + describe(facts_of(argument)) + "): " + meaning_of(argument));
  };
  add_rule(code, "/// ", op);
  code.line("///");
  for (const Input& input : op.inputs) {
    if (!input.optional) item(input);
  }
  for (const Attr& attr : op.attrs) {
    if (attr.required()) item(attr);
  }
  for (const Output& output : functions.outputs) item(output);
}

}  // namespace

std::string public_header(const Op& op) {
  Code code = header_file();
  for (const char* name : {"choices", "rank_table", "scalar", "tensor"}) {
    code.line("#include <raglan/$.h>", name);
  }
  if (std::ranges::count(op.attrs, AttrType::initializer, &Attr::type) > 0) {
    code.line("#include <raglan/initializers.h>");
  }
  code.line("\nnamespace raglan {\n");
  if (has_options(op)) add_options(code, op, true);
  for (const Signatures& functions : signatures_of(op)) {
    if (functions.outputs.size() > 1 && is_first_of_its_name(functions)) add_output_structs(code, functions);
    add_comment(code, op, functions);
    code.line("RAGLAN_API $;\n", functions.allocating(true));
    if (op.outputs[0].kind == Kind::rank_table) {
      code.line("/// Replaces `$`.", op.outputs[0].name);
    } else {
      code.line(
          "/// Writes into the caller's tensor, which must have the result's dtype and shape, and sets");
      code.line("/// that tensor's LoD. A refused call changes nothing.");
    }
    code.line("RAGLAN_API $;\n", functions.into(true));
    code.line("/// Returns the dtype, shape and LoD of the result.\n/// $\nRAGLAN_API $;\n",
              op.form == Form::data_dependent
                  ? "It reads the inputs' elements, so on a GPU it waits for them."
                  : "It reads an input's elements only if the shape or the LoD depends on them.",
              functions.spec(true));
  }
  if (op.gradient.exists()) add_gradient_declarations(code, op, true);
  return code.line("}  // namespace raglan").text();
}

std::map<std::string, const Choices*> choices_of(const Ops& ops) {
  std::map<std::string, const Choices*> enums;
  const auto add = [&](const std::vector<Attr>& attrs) {
    for (const Attr& attr : attrs) {
      if (attr.choices != nullptr) enums[attr.choices->type] = attr.choices;
    }
  };
  for (const Op* op : ops) add(op->attrs);
  for (const Initializer& initializer : initializers) add(initializer.options);
  return enums;
}

std::string choices_header(const Ops& ops) {
  Code code = header_file().line("#include <cstdint>\n\nnamespace raglan {\n");
  for (const auto& [type, choices] : choices_of(ops)) {
    std::vector<std::string> names = choices->values;
    for (const auto& [name, means] : choices->aliases) names.push_back(name + " = " + means);
    code.line("enum class $ : std::uint8_t { $ };\n", type, join(names));
  }
  return code.line("}  // namespace raglan").text();
}

std::string umbrella_header(const Ops& ops) {
  Code code = header_file();
  for (const Op* op : ops) code.line("#include <raglan/ops/$.h>", op->name);
  return code.text();
}

}  // namespace raglan::gen
