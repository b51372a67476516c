#pragma once

#include <CLI/CLI.hpp>

#include <optional>
#include <string>
#include <vector>

namespace raglan::tool {

inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

/// Parses the command line. Returns an exit code if the program should stop: after printing help, or after
/// reporting a mistake along with the nearest valid flag or command.
std::optional<int> parse(CLI::App& app, const std::vector<std::string>& words);

}  // namespace raglan::tool
