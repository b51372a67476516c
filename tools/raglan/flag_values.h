// Converts the text of `raglan run`'s flags to attributes and inputs. Each function refuses what it cannot
// read.
#pragma once

#include <string>
#include <vector>

#include "runtime/registry/registry.h"

namespace raglan::tool {

registry::Attribute attribute_from(const registry::Parameter& attr, const std::string& text);

/// The flags for one input.
struct InputFlags {
  std::vector<std::string> files{};    ///< FILE or FILE:NAME.
  std::vector<std::string> lengths{};  ///< One for each level: numbers, or a file of them.
  std::vector<std::string> offsets{};
  std::int64_t level = 0;  ///< For a rank table.

  [[nodiscard]] bool given() const { return !files.empty() || !lengths.empty() || !offsets.empty(); }
};

registry::Value input_from(const registry::Parameter& input, const InputFlags& flags);

}  // namespace raglan::tool
