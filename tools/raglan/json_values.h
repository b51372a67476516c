// Reads tensors, lists, rank tables and attributes from JSON, and refuses malformed ones.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "runtime/registry/registry.h"

namespace raglan::tool {

using Json = nlohmann::json;

registry::Value read_value(const std::string& name, const Json& json);
/// An attribute that `op` does not have is read as text, so that the registry can refuse it by name.
registry::Attribute read_attribute(const registry::Operator& op, const std::string& name, const Json& json);

}  // namespace raglan::tool
