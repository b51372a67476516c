// Regenerates the Markdown under a folder. With --check, it only reports the files that are out of date.
#include <unistd.h>

#include <cstdlib>

#include "docgen/manual.h"
#include "docgen/reference.h"
#include "generators/interface/text/text.h"

namespace raglan::docgen {
namespace {

namespace fs = std::filesystem;

/// Moves into a temporary folder, because the manual's code writes files. Puts this build's `raglan` on PATH.
class Sandbox {
 public:
  Sandbox() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    fs::current_path(folder_);
    const char* const path = std::getenv("PATH");
    setenv("PATH", (std::string(RAGLAN_PROGRAM_DIR ":") + (path == nullptr ? "" : path)).c_str(), 1);
  }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

 private:
  std::string folder_ = fs::absolute(fs::temp_directory_path()) / "raglan-docs-XXXXXX";
};

/// Returns the file's text, with CRLF line endings converted to LF.
std::string page_at(const fs::path& path) {
  std::string text = gen::text_in(path);
  std::erase(text, '\r');
  return text;
}

/// Returns the text that each file should have. An obsolete generated file gets an empty text.
Files wanted_files(const fs::path& root) {
  if (!fs::exists(root / "README.md") || !fs::exists(root / "docs")) {
    throw std::invalid_argument(root.string() + " has no README.md and docs/");
  }
  Files files;
  std::set<std::string> manual{"README.md"};
  for (const fs::path& path : fs::recursive_directory_iterator(root / "docs")) {
    if (path.extension() != ".md" && path.extension() != ".svg") continue;
    const std::string name = path.lexically_relative(root);
    if (page_at(path).find(generated_mark) != std::string::npos) {
      files[name] = "";
    } else if (path.extension() == ".md" && !name.starts_with("docs/classes/")) {  // classes.py writes those.
      manual.insert(name);
    }
  }

  const Sandbox sandbox;
  for (const std::string& name : manual) add_manual_page(name, page_at(root / name), files);
  for (const gen::ReferenceEntry& entry : gen::all_entries()) add_page(entry, files);
  add_overviews(gen::all_entries(), files);
  return files;
}

void report_difference(const std::string& path, const std::string& found, const std::string& wanted) {
  const std::vector<std::string> old_lines = gen::split(found + '\n', '\n');
  const std::vector<std::string> new_lines = gen::split(wanted + '\n', '\n');
  const auto [old_line, new_line] = std::ranges::mismatch(old_lines, new_lines);
  std::cerr << path << ':' << old_line - old_lines.begin() + 1 << " is out of date; run `make docs`\n";
  if (old_line != old_lines.end()) std::cerr << "- " << *old_line << '\n';
  if (new_line != new_lines.end()) std::cerr << "+ " << *new_line << '\n';
}

/// Rewrites the files that are out of date. With `only_check`, reports them instead, and returns false if
/// there are any.
bool update(const fs::path& root, bool only_check) {
  bool current = true;
  for (const auto& [path, text] : wanted_files(root)) {
    const std::string found = page_at(root / path);
    if (found == text) continue;
    if (only_check) {
      report_difference(path, found, text);
      current = false;
    } else if (text.empty()) {
      std::cout << "Removing " << path << '\n';
      fs::remove(root / path);
    } else {
      gen::write_if_changed(root / path, text);
    }
  }
  return current;
}

}  // namespace
}  // namespace raglan::docgen

int main(int argc, char** argv) try {
  const bool only_check = argc == 3 && std::string_view(argv[1]) == "--check";
  if (argc != 2 + (only_check ? 1 : 0) || argv[argc - 1][0] == '-') {
    std::cerr << "usage: docgen [--check] ROOT\n";
    return 2;
  }
  return raglan::docgen::update(std::filesystem::absolute(argv[argc - 1]), only_check) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "docgen: " << error.what() << '\n';
  return 1;
}
