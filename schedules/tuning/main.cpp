// merge_tuning OUT FILE...   checks each file against the spaces, and lays each over those before it
// merge_tuning --spaces      prints the spaces as JSON
#include <algorithm>
#include <fstream>
#include <iostream>
#include <regex>
#include <span>

#include "schedules/tuning/catalog.h"
#include "schedules/tuning/database.h"

namespace raglan::tuning {
namespace {

std::string listed(const auto& items, const auto& text_of) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
  return text;
}

std::string values_of(const Knob& knob) {
  return listed(knob.values, [](int value) { return std::to_string(value); });
}

std::string spaces_as_json() {
  const auto knob_as_json = [](const Knob& knob) {
    return R"({"name": ")" + knob.name + R"(", "usual": )" + std::to_string(knob.usual) + R"(, "values": [)" +
           values_of(knob) + "]}";
  };
  const auto space_as_json = [&](const Space* space) {
    return R"({"family": ")" + space->family + R"(", "shape": ")" + space->shape + R"(", "on_gpu": )" +
           (space->side == Side::gpu ? "true" : "false") + R"(, "knobs": [)" +
           listed(space->knobs, knob_as_json) + "]}";
  };
  return "[" + listed(all_spaces, space_as_json) + "]";
}

const Space* space_of(const std::string& entry) {
  static const std::regex name(
      R"((\w+)/(?:(?:b?float|u?int)\d+|bool|\d+bit|any)/(avx512|avx2|sse41|neon|gpu)/(\w+))");
  std::smatch parts;
  if (!std::regex_match(entry, parts, name)) return nullptr;
  const auto found = std::ranges::find_if(all_spaces, [&](const Space* space) {
    return space->family == parts[1] && (space->side == Side::gpu) == (parts[2] == "gpu") &&
           space->shape == parts[3];
  });
  return found != all_spaces.end() ? *found : nullptr;
}

/// What another version wrote may have gone since, so that is only worth a warning.
void lay_over(Database& merged, const std::string& file) {
  for (const auto& [entry, settings] : read_database(file)) {
    const std::string place = file + ": [" + entry + "]: ";
    const Space* space = space_of(entry);
    if (space == nullptr) {
      std::cerr << "warning: " << place << "there is no such schedule, so it is ignored\n";
      continue;
    }
    Settings& kept = merged[entry] = {};
    for (const auto& [name, value] : settings) {
      const auto knob = std::ranges::find(space->knobs, name, &Knob::name);
      if (knob == space->knobs.end()) {
        std::cerr << "warning: " << place << "there is no knob " << name << ", so it is ignored\n";
      } else if (std::ranges::binary_search(knob->values, value)) {
        kept[name] = value;
      } else {
        throw std::invalid_argument(place + name + " is " + std::to_string(value) + ", expected one of " +
                                    values_of(*knob));
      }
    }
  }
}

void run(const std::vector<std::string>& words) {
  if (words.empty()) throw std::invalid_argument("usage: merge_tuning (OUT FILE... | --spaces)");
  if (words[0] == "--spaces") {
    std::cout << spaces_as_json() << '\n';
    return;
  }
  Database merged;
  for (const std::string& file : std::span(words).subspan(1)) lay_over(merged, file);
  if (!(std::ofstream(words[0]) << text_of(merged) << std::flush)) {
    throw std::runtime_error("cannot write " + words[0]);
  }
}

}  // namespace
}  // namespace raglan::tuning

int main(int argc, char** argv) try {
  raglan::tuning::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
