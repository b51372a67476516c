// The file of tuned knobs. docs/tuning.md has its format.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace raglan::tuning {

using Settings = std::map<std::string, int>;

/// By the name of the entry, which is FAMILY/DTYPE/TARGET/SHAPE.
using Database = std::map<std::string, Settings>;

/// Checks the form alone, and drops the measurements. Its exceptions name the file, the line and the entry.
Database read_database(const std::filesystem::path& path);

std::string text_of(const Database& database);

}  // namespace raglan::tuning
