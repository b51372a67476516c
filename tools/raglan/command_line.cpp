#include "tools/raglan/command_line.h"

#include <algorithm>
#include <iostream>

#include "runtime/core/wording.h"

namespace raglan::tool {
namespace {

std::string complaint_about(const std::string& word, const CLI::App& app) {
  std::vector<std::string> names;
  const bool is_flag = word.starts_with('-');
  if (is_flag) {
    for (const CLI::Option* option : app.get_options()) {
      if (!option->get_lnames().empty()) names.push_back(option->get_lnames()[0]);
    }
  } else {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  }
  const std::string typed = word.substr(0, word.find('='));
  std::string advice = did_you_mean(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())),
                                    {names.begin(), names.end()});
  if (is_flag && !advice.empty()) advice.insert(advice.rfind(' ') + 1, "--");
  return (is_flag ? "there is no flag " : "did not expect ") + in_quotes(typed) +
         (advice.empty() ? "; see --help" : advice);
}

}  // namespace

std::optional<int> parse(CLI::App& app, const std::vector<std::string>& words) {
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    return std::nullopt;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    // A mistyped flag is the likely cause of whatever else went wrong, such as a missing one.
    const CLI::App& innermost = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
    const std::vector<std::string> strays = innermost.remaining();
    std::cerr << "raglan: "
              << (strays.empty() ? printable(error.what()) : complaint_about(strays[0], innermost)) << '\n';
    return bad_usage;
  }
}

}  // namespace raglan::tool
