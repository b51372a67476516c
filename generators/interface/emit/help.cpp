#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"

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

std::string help_page(const ReferenceEntry& entry) {
  const decl::Op& op = entry.op;
  Code page;
  add_rule(page.line("$\n", op.name), "", op);
  if (entry.initializer != nullptr) {
    page.line("").paragraph("", describe(*entry.initializer));
    add_section(page, "Options", op.attrs);
    return page.line("\nC++, as the first argument of initialize:\n$", struct_of(*entry.initializer)).text();
  }
  add_section(page, "Inputs", op.inputs);
  add_section(page, "Attributes", op.attrs);
  add_section(page, "Outputs", op.outputs);
  if (const std::string gradient = describe_gradient(op); !gradient.empty()) {
    page.line("\nGradient:").paragraph("  ", gradient);
  }
  page.line("\nC++:");
  for (const Signatures& functions : signatures_of(op)) {
    page.line("  $\n  $\n  $", functions.allocating(true), functions.into(true), functions.spec(true));
  }
  return page.text();
}

std::string help_source() {
  Code code = source_file().line("#include \"runtime/registry/help.h\"\n\nnamespace raglan::registry {\n");
  code.line("std::span<const Help> help_pages() {\n  static constexpr Help pages[] = {");
  for (const ReferenceEntry& entry : all_entries()) {
    code.line("      {\"$\", $, $,\n       $},", entry.op.name,
              entry.initializer != nullptr ? "initializer_group" : string_literal(entry.group),
              string_literal(entry.op.summary), string_literal(help_page(entry)));
  }
  return code.line("  };\n  return pages;\n}\n\n}  // namespace raglan::registry").text();
}

}  // namespace raglan::gen
