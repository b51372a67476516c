#include "schedules/tuning/database.h"

#include <fstream>
#include <regex>
#include <set>
#include <stdexcept>

namespace raglan::tuning {
namespace {

constexpr std::size_t longest_line = 1000;

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path) {}

  Database read() && {
    std::ifstream file(path_);
    if (!file || std::filesystem::is_directory(path_)) fail("cannot read it");
    for (std::string text; std::getline(file, text);) {
      if (++line_ == 1 && text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
      if (text.size() > longest_line) fail("the line is too long");
      take(text);
    }
    if (!has_format_) fail(no_format);
    return std::move(database_);
  }

 private:
  static constexpr const char* no_format =
      R"(expected UTF-8 text that starts with "[raglan]" and "format = 1")";

  void take(const std::string& text) {
    static const std::regex nothing(R"(\s*([#;].*)?\s*)");
    static const std::regex heading(R"(\[(raglan|\w+/\w+/\w+/\w+)\]\s*)");
    static const std::regex setting(R"((\w+)\s*=\s*(.*\S)\s*)");
    std::smatch parts;
    if (std::regex_match(text, nothing)) return;
    if (std::regex_match(text, parts, heading)) {
      begin(parts[1]);
    } else if (std::regex_match(text, parts, setting)) {
      set(parts[1], parts[2]);
    } else {
      fail(has_format_ ? R"(expected "[FAMILY/DTYPE/TARGET/SHAPE]" or "KNOB = NUMBER")" : no_format);
    }
  }

  void begin(const std::string& name) {
    if (name != "raglan" && !has_format_) fail(no_format);
    entry_ = name;
    keys_.clear();
    if (name == "raglan" ? has_format_ : !database_.try_emplace(name).second) fail("it is there twice");
  }

  void set(const std::string& key, const std::string& value) {
    static const std::regex whole(R"(-?\d{1,9})");
    static const std::regex real(R"(\d+(\.\d+)?)");
    if (!keys_.insert(key).second) fail(key + " is there twice");
    if (entry_.empty() || entry_ == "raglan") {
      if (entry_.empty() || key != "format") fail(no_format);
      if (value != "1") fail("format is " + value + ", but this version of Raglan reads only 1");
      has_format_ = true;
    } else if (key == "gain") {
      if (!std::regex_match(value, real)) fail("gain is " + value + ", expected a number");
    } else if (key != "cpu" && key != "gpu") {
      if (!std::regex_match(value, whole)) fail(key + " is " + value + ", expected a whole number");
      database_[entry_][key] = std::stoi(value);
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument(path_.string() + (line_ > 0 ? ":" + std::to_string(line_) : "") + ": " +
                                (entry_.empty() ? "" : "[" + entry_ + "]: ") + cause);
  }

  const std::filesystem::path& path_;
  int line_ = 0;
  bool has_format_ = false;
  std::string entry_;
  std::set<std::string> keys_;
  Database database_;
};

}  // namespace

Database read_database(const std::filesystem::path& path) { return Reader(path).read(); }

std::string text_of(const Database& database) {
  std::string text = "[raglan]\nformat = 1\n";
  for (const auto& [name, settings] : database) {
    text += "\n[" + name + "]\n";
    for (const auto& [knob, value] : settings) text += knob + " = " + std::to_string(value) + "\n";
  }
  return text;
}

}  // namespace raglan::tuning
