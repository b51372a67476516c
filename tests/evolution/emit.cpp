// Writes the interfaces of the operators in "declarations.h", as the build's emitter would.
#include "generators/interface/emit/emit.h"

#include <iostream>

#include "generators/interface/text/text.h"
#include "tests/evolution/declarations.h"

int main(int argc, char** argv) try {
  using namespace raglan;
  if (argc != 2) throw std::invalid_argument("usage: emit_later_release FOLDER");
  const std::filesystem::path folder = argv[1];
  const gen::Ops ops{&decl::later::choose, &decl::later::clip, &decl::later::count_runs, &decl::later::scale};
  for (const decl::Op* op : ops) gen::write_operator_file({"later", op->name, {op}}, folder);
  gen::write_if_changed(folder / "include/raglan/ops.h", gen::umbrella_header(ops));
  gen::write_if_changed(folder / "python.cpp", gen::python_extension_source(ops));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
