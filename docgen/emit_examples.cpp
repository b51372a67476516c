// Writes the examples and edge cases of every page as C++, for docgen to link and run.
#include <iostream>

#include "docgen/cpp_code.h"
#include "docgen/within.h"
#include "generators/interface/emit/code.h"

namespace raglan::docgen {
namespace {

std::string examples_source() {
  gen::Code code = gen::source_file().line("#include \"docgen/snippet.h\"\n\nnamespace raglan::docgen {\n");
  int count = 0;
  for (const gen::ReferenceEntry& entry : gen::all_entries()) {
    for (const Case& shown : cases_of(entry)) {
      code.line("const Snippet case_$(\"$\", [] {", std::to_string(++count), shown.id);
      for (const std::string& statement :
           within(entry.op.name + ": " + shown.title, [&] { return cpp_code(shown, entry); })) {
        for (const std::string& line :
             gen::split(statement.starts_with("draw(") ? statement : wrapped(statement), '\n')) {
          code.line("  $", line);
        }
      }
      code.line("});\n");
    }
  }
  return code.line("}  // namespace raglan::docgen").text();
}

}  // namespace
}  // namespace raglan::docgen

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: emit_examples FILE");
  raglan::gen::write_if_changed(argv[1], raglan::docgen::examples_source());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
