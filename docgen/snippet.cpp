#include "docgen/snippet.h"

#include <map>
#include <sstream>

#include "docgen/svg.h"
#include "generators/interface/text/text.h"

namespace raglan::docgen {
namespace {

struct Entry {
  void (*body)();
  const char* file;
};

std::map<std::string, Entry>& snippets() {
  static std::map<std::string, Entry> all;
  return all;
}

std::string current_picture;

std::string code_of(const std::string& name, const char* file) {
  const std::string source = gen::text_in(file);
  const std::string opening = '"' + name + "\", [] {\n";
  const std::size_t start = source.find(opening);
  if (start == std::string::npos) throw std::invalid_argument("the snippet " + name + " is not in " + file);
  const std::size_t first = start + opening.size();
  std::string code;
  for (const std::string& line :
       gen::split(source.substr(first, source.find("\n});", first) - first), '\n')) {
    if (!line.starts_with("  draw(")) code += (line.starts_with("  ") ? line.substr(2) : line) + '\n';
  }
  return code;
}

/// Captures the output of `std::cout`, and resets the stream's formatting to the defaults.
class Capture {
 public:
  Capture() : screen_(std::cout.rdbuf(text.rdbuf())) { std::cout.copyfmt(text); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { std::cout.rdbuf(screen_); }

  std::ostringstream text;

 private:
  std::streambuf* screen_;
};

}  // namespace

Snippet::Snippet(const char* name, void (*body)(), std::source_location place) {
  if (!snippets().emplace(name, Entry{body, place.file_name()}).second) {
    throw std::invalid_argument(std::string("two snippets have the name ") + name);
  }
}

void draw(decl::Picture picture, const Side& from, const Side& to, const std::optional<RankTable>& table) {
  Scene scene = scene_of(picture, from, to);
  if (table) scene.caption = "rank table: " + to_string(*table);
  current_picture = to_svg(scene);
}

void draw(const Side& alone) { current_picture = to_svg(scene_of(alone)); }

SnippetResult run_snippet(const std::string& name) {
  const auto found = snippets().find(name);
  if (found == snippets().end()) throw std::invalid_argument("there is no snippet " + name);
  const Capture capture;
  std::string refusal;
  try {
    found->second.body();
  } catch (const Error& error) {
    refusal = error.what();
  }
  return {code_of(name, found->second.file), capture.text.str(), refusal, std::exchange(current_picture, "")};
}

}  // namespace raglan::docgen
