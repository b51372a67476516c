#include "generators/compiler/knob_files.h"

#include <fstream>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {

tuning::Database read_knob_file(const std::filesystem::path& path) {
  std::ifstream file(path);
  tuning::Database entries;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string entry;
    words >> entry;
    tuning::Settings& settings = entries[entry];
    for (std::string knob; words >> knob;) {
      if (!(words >> settings[knob])) {
        throw std::invalid_argument(
            format("$: expected lines of ENTRY KNOB VALUE..., found: $", path.string(), line));
      }
    }
  }
  if (!file.eof()) throw std::invalid_argument(format("cannot read $", path.string()));
  return entries;
}

void write_knob_file(const std::filesystem::path& path, const tuning::Database& entries) {
  Code lines;
  for (const auto& [entry, settings] : entries) {
    lines.line("$$", entry,
               join(settings, "", [](const auto& knob) { return format(" $ $", knob.first, knob.second); }));
  }
  // To `write_if_changed` a missing file is an empty one, but the build needs it to exist.
  std::filesystem::create_directories(path.parent_path());
  if (!std::filesystem::exists(path)) std::ofstream(path).close();
  write_if_changed(path, lines.text());
}

}  // namespace raglan::gen
