#include "generators/emitter/describe.h"
#include "generators/emitter/emit.h"

namespace raglan::gen {
namespace {

void add_section(Code& page, const std::string& title, const auto& arguments) {
  if (arguments.empty()) return;
  page.line("\n$:", title);
  for (const auto& argument : arguments) {
    page.paragraph("  ", argument.name + ": " + describe(facts_of(argument)))
        .paragraph("      ", meaning_of(argument));
  }
}

}  // namespace

std::string help_page(const Topic& topic) {
  const decl::Op& op = topic.op;
  Code page;
  add_rule(page.line("$\n", op.name), "", op);
  if (topic.initializer != nullptr) {
    page.line("").paragraph("", describe(*topic.initializer));
    add_section(page, "Options", op.attrs);
    return page.line("\nC++, as the first argument of initialize:\n$", struct_of(*topic.initializer)).text();
  }
  add_section(page, "Inputs", op.inputs);
  add_section(page, "Attributes", op.attrs);
  add_section(page, "Outputs", op.outputs);
  page.line("\nC++:");
  for (const Signatures& functions : signatures_of(op, true)) {
    page.line("  $\n  $\n  $", functions.allocating, functions.into, functions.spec);
  }
  return page.text();
}

std::string help_source() {
  Code code = source_file().line("#include \"runtime/registry/help.h\"\n\nnamespace raglan::registry {\n");
  code.line("std::span<const Help> help_pages() {\n  static constexpr Help pages[] = {");
  for (const Topic& topic : all_topics()) {
    code.line("      {\"$\", $, $,\n       $},", topic.op.name,
              topic.initializer != nullptr ? "initializer_family" : string_literal(topic.family),
              string_literal(topic.op.summary), string_literal(help_page(topic)));
  }
  return code.line("  };\n  return pages;\n}\n\n}  // namespace raglan::registry").text();
}

}  // namespace raglan::gen
