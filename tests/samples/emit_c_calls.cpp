// Generates `call_in_c`, which is declared in "tests/samples/c_call.h".
#include <iostream>

#include "generators/interface/emit/c_types.h"
#include "generators/interface/emit/code.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

/// Gives the names of the parameters that follow the results.
std::vector<std::string> add_arguments(Code& code, const decl::Op& op) {
  std::vector<std::string> parameters;
  const auto add = [&](const CArgument& argument) {
    std::vector<std::string> parts;
    for (const CArgument::Part& part : argument.parts) {
      parts.push_back((argument.required ? "" : "options.") + part.name);
      if (!argument.required) continue;
      code.line("    $ ${};", part.type, part.name);
      parameters.push_back(part.name);
    }
    code.line("    call.read(\"$\", $);", argument.name, join(parts));
  };
  if (has_options(op)) {
    code.line("    raglan_$_options options = RAGLAN_$_OPTIONS;", op.name, upper_case(op.name));
  }
  for (const decl::Input& input : op.inputs) add(in_c(input));
  for (const decl::Attr& attr : op.attrs) add(in_c(attr));
  if (has_options(op)) parameters.emplace_back("call.options(options)");
  return parameters;
}

void add_operator(Code& code, const decl::Op& op) {
  const std::vector<std::string> parameters = add_arguments(code.line("  if (op == \"$\") {", op.name), op);
  code.line("    switch (call.enter()) {");
  int number = 0;
  for (const Signatures& functions : signatures_of(op)) {
    if (functions.takes_options != has_options(op)) continue;
    for (const std::string suffix : {"", "_into", "_spec"}) {
      std::vector<std::string> arguments;
      arguments.reserve(functions.outputs.size());
      for (const decl::Output& output : functions.outputs) {
        arguments.push_back((suffix == "_into" ? "call.destination<" : "call.result<") +
                            (suffix == "_spec" ? c_spec_handle : c_handle)(output.kind) + ">(" +
                            std::to_string(arguments.size()) + ")");
      }
      arguments.insert(arguments.end(), parameters.begin(), parameters.end());
      if (suffix != "_spec" || op.form == decl::Form::data_dependent) arguments.emplace_back("call.context");
      code.line("      case $: return raglan_$$($);", std::to_string(number++), functions.c_name, suffix,
                join(arguments));
    }
  }
  code.line("    }\n  }");
}

std::string calls_source() {
  Code code = source_file().line("#include \"tests/samples/c_call.h\"\n");
  code.line("raglan_status raglan::test::call_in_c(const std::string& op, CCall& call) {");
  for (const decl::OpFile& file : decl::catalog()) {
    for (const decl::Op* op : file.ops) add_operator(code, *op);
  }
  return code.line("  return RAGLAN_INTERNAL;\n}").text();
}

}  // namespace
}  // namespace raglan::gen

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: emit_c_calls FILE");
  raglan::gen::write_if_changed(argv[1], raglan::gen::calls_source());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
