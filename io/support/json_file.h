// A JSON file of settings. Every error message names the file and the key.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "io/support/json_document.h"

namespace raglan::io {

/// Replaces `folder / name`, which in libstdc++ 12 frees twice if memory runs out and `folder` ends in a
/// slash.
inline std::filesystem::path path_in(const std::filesystem::path& folder, const std::filesystem::path& name) {
  if (folder.empty() || name.is_absolute()) return name;
  return folder.native() + (folder.native().ends_with('/') ? "" : "/") + name.native();
}

class JsonFile {
 public:
  /// A file that does not exist has no settings.
  JsonFile(const std::filesystem::path& folder, const std::filesystem::path& name);

  [[nodiscard]] bool exists() const { return !json_->is_null(); }
  [[nodiscard]] bool is_empty() const { return json_->empty(); }
  [[nodiscard]] const nlohmann::json& root() const { return *json_; }
  /// A key may be a path, such as "0/type". A missing key reads as null.
  [[nodiscard]] const nlohmann::json& at(const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const { return !at(key).is_null(); }
  /// Whether the key is present with the value null, for the few keys where Python treats that as false.
  [[nodiscard]] bool is_null(const std::string& key) const { return json_->contains(key) && !has(key); }

  /// Whether the value is `text`, or an array with it. nlohmann's `==` ends the program if memory runs out.
  [[nodiscard]] bool holds(const std::string& key, std::string_view text) const;

  /// The key is required unless there is a `default_value`. Values above 2^31 - 1 are clamped to that.
  [[nodiscard]] std::int64_t size(const std::string& key, std::optional<std::int64_t> default_value = {},
                                  int minimum = 1) const;
  [[nodiscard]] double number(const std::string& key, double default_value) const;
  [[nodiscard]] std::string text(const std::string& key,
                                 const std::optional<std::string>& default_value = {}) const;
  [[nodiscard]] bool flag(const std::string& key, bool default_value) const;
  /// Looks up the string at `key` in `known`. A qualified Python class name is matched by its last component.
  template <class T>
  // NOLINTNEXTLINE(modernize-use-nodiscard): a caller may only want the refusal.
  T chosen(const std::string& key, const std::map<std::string_view, T>& known,
           const std::optional<std::string>& default_value = {}) const {
    std::string name = text(key, default_value);
    if (name.starts_with("torch.nn.") || name.starts_with("sentence_transformers.")) {
      name.erase(0, name.rfind('.') + 1);
    }
    if (known.contains(name)) return known.at(name);
    std::vector<std::string_view> names(known.size());
    std::ranges::transform(known, names.begin(), [](const auto& entry) { return entry.first; });
    refuse_unimplemented(key, "one of " + listed(names));
  }
  /// Whether the value is anything but missing, null, false or an empty array or object.
  [[nodiscard]] bool is_set(const std::string& key) const;

  /// Refuses unknown keys, for a file in which any key can change the results. Keys that are null, false or
  /// empty are ignored.
  void refuse_other_keys(std::initializer_list<std::string_view> known) const;
  [[noreturn]] void refuse_value(const std::string& key, std::string_view expected) const;
  [[noreturn]] void refuse_unimplemented(const std::string& key, std::string_view instead = {}) const;

 private:
  [[nodiscard]] std::string describe(const std::string& key) const;

  std::string name_;
  io::JsonDocument json_;
};

}  // namespace raglan::io
