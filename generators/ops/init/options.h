// What the declarations of initializers have in common.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Attr real(const std::string& name, Range range, const std::string& default_value,
                 const std::string& doc) {
  return {.name = name,
          .type = AttrType::real,
          .range = range,
          .default_value = default_value,
          .optional = default_value.empty(),
          .doc = doc};
}

inline Attr choice(const std::string& name, const Choices& choices, const std::string& default_value,
                   const std::string& doc) {
  return {.name = name,
          .type = AttrType::choice,
          .choices = &choices,
          .default_value = default_value,
          .doc = doc};
}

inline const Attr forget_bias = real("forget_bias", Range::any, "1", "The bias of the forget gate.");

}  // namespace raglan::decl
