// Tensors, lists, rank tables and attributes from JSON. What is malformed is refused.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "runtime/registry/registry.h"

namespace raglan::tool {

using Json = nlohmann::json;

registry::Value read_value(const std::string& name, const Json& json);
registry::Attribute read_attribute(const std::string& name, const Json& json, registry::Type type);

}  // namespace raglan::tool
