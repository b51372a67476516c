// A file of settings, whose every fault is refused with the file's name and the key.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/json_document.h"

namespace raglan::models {

/// As `folder / name`, which in libstdc++ 12 frees twice if memory runs out and `folder` ends in a slash.
inline std::filesystem::path path_in(const std::filesystem::path& folder, const std::filesystem::path& name) {
  if (folder.empty() || name.is_absolute()) return name;
  return folder.native() + (folder.native().ends_with('/') ? "" : "/") + name.native();
}

class JsonFile {
 public:
  /// One that is not there has no settings.
  JsonFile(const std::filesystem::path& folder, const std::filesystem::path& name);

  [[nodiscard]] bool exists() const { return !json_->is_null(); }
  [[nodiscard]] bool is_empty() const { return json_->empty(); }
  /// A key may be a path, such as "0/type". Null counts as left out.
  [[nodiscard]] const nlohmann::json& at(const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const { return !at(key).is_null(); }
  /// Whether the file gives null itself, for the few keys where Python takes that for false.
  [[nodiscard]] bool is_null(const std::string& key) const { return json_->contains(key) && !has(key); }

  /// With no `usual` value it is required. A larger number than any size counts as the largest.
  [[nodiscard]] std::int64_t size(const std::string& key, std::optional<std::int64_t> usual = {},
                                  int least = 1) const;
  [[nodiscard]] double number(const std::string& key, double usual) const;
  [[nodiscard]] std::string text(const std::string& key, const std::optional<std::string>& usual = {}) const;
  /// Whether it is true, or has any items.
  [[nodiscard]] bool is_set(const std::string& key) const;

  /// For a file whose every key can change the answer. One that is null, false or empty says nothing.
  void refuse_other_keys(std::initializer_list<std::string_view> known) const;
  [[noreturn]] void refuse_value(const std::string& key, std::string_view expected) const;
  [[noreturn]] void refuse_unimplemented(const std::string& key, std::string_view instead = {}) const;

 private:
  [[nodiscard]] std::string describe(const std::string& key) const;

  std::string name_;
  io::JsonDocument json_;
};

}  // namespace raglan::models
