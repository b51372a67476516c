// The JSON forms of tensors, lists, rank tables and attributes. Reading refuses what is malformed.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "runtime/registry/registry.h"

namespace raglan::tool {

using Json = nlohmann::json;

registry::Value read_value(const std::string& name, const Json& json);
registry::Attribute read_attribute(const std::string& name, const Json& json);

/// Adds `value` to the object `outputs`. A rank table is added as its two columns.
void write_value(Json& outputs, const std::string& name, const registry::Value& value);

}  // namespace raglan::tool
