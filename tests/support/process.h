// Running the project's programs, as a user would.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace raglan::test {

/// A new folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Creates the file and its parent folders, and returns the file's path.
  std::filesystem::path write(const std::string& name, const std::string& bytes);

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

struct Outcome {
  int exit_code;  ///< -1 if a signal killed the program.
  std::string out, err;
};

/// The first word is an absolute path, or names a program in the build's `bin` folder.
Outcome run_program(std::vector<std::string> words, const std::string& input = "");

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace raglan::test
