// Writes every file that comes from the declarations into the folder that it is given.
#include <algorithm>
#include <iostream>

#include "generators/interface/emit/emit.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

/// Deletes the headers of operators that no longer exist, which would otherwise be installed.
void remove_stale_headers(const std::filesystem::path& headers, const Ops& ops) {
  for (const auto& header : std::filesystem::directory_iterator(headers / "ops")) {
    if (std::ranges::count(ops, header.path().stem().string(), &decl::Op::name) > 0) continue;
    std::filesystem::remove(headers / "c" / header.path().filename());
    std::filesystem::remove(header);
  }
}

void emit_all(const std::filesystem::path& folder) {
  for (const ReferenceEntry& entry : all_entries()) validate_prose(entry);
  Ops ops;
  std::map<std::string, std::vector<decl::OpFile>> groups;
  for (const decl::OpFile& file : decl::catalog()) {
    for (const decl::Op* op : file.ops) validate_gradient(*op);
    write_operator_file(file, folder);
    ops.insert(ops.end(), file.ops.begin(), file.ops.end());
    groups[file.group].push_back(file);
  }
  for (const auto& [name, files] : groups) write_gradient_files(files, folder);
  remove_stale_headers(folder / "include/raglan", ops);
  write_if_changed(folder / "include/raglan/choices.h", choices_header(ops));
  write_if_changed(folder / "include/raglan/ops.h", umbrella_header(ops));
  write_if_changed(folder / "include/raglan/initializers.h", initializers_header());
  write_if_changed(folder / "host/initializers.h", initializers_host_header());
  write_if_changed(folder / "include/raglan/c/choices.h", c_choices_header(ops));
  write_if_changed(folder / "include/raglan/c/ops.h", c_umbrella_header(ops));
  write_if_changed(folder / "include/raglan/c/initializers.h", c_initializers_header());
  write_if_changed(folder / "c_initializers.cpp", c_initializers_source());
  write_if_changed(folder / "python/operators.cpp", python_extension_source(ops));
  write_if_changed(folder / "python/_ops.py", python_operators_module(ops));
  write_if_changed(folder / "python/_ops.pyi", python_operators_stubs(ops));
  write_if_changed(folder / "python/gradients.cpp", python_gradients_source(ops));
  write_if_changed(folder / "python/gradients.py", python_gradients_module(ops));
  write_if_changed(folder / "python/gradients.pyi", python_gradients_stubs(ops));
  write_if_changed(folder / "python/torch/_functions.py", python_torch_functions(ops));
  write_if_changed(folder / "python/_initializers.py", python_initializers_module());
  write_if_changed(folder / "operators.cpp", registry_source(ops));
  write_if_changed(folder / "help.cpp", help_source());
}

}  // namespace
}  // namespace raglan::gen

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: emit_interfaces FOLDER");
  raglan::gen::emit_all(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
