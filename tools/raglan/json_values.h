// Tensors, lists, rank tables and attributes from JSON. What is malformed is refused.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "runtime/registry/registry.h"

namespace raglan::tool {

using Json = nlohmann::json;

registry::Value read_value(const std::string& name, const Json& json);
/// One that `op` lacks is read as text, for the registry to refuse by name.
registry::Attribute read_attribute(const registry::Operator& op, const std::string& name, const Json& json);

}  // namespace raglan::tool
