#pragma once

#include <stdexcept>
#include <string>

namespace raglan::docgen {

/// Runs `body`, and puts `place` before the message of anything that it throws.
auto within(const std::string& place, const auto& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    throw std::invalid_argument(place + ": " + error.what());
  }
}

}  // namespace raglan::docgen
