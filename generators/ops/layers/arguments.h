// Arguments that several layers have.
#pragma once

#include "generators/interface/schema/activations.h"

namespace raglan::decl {

inline const Attr last_activation{.name = "act",
                                  .type = AttrType::choice,
                                  .choices = &activations,
                                  .default_value = "identity",
                                  .doc = "The activation, which is applied last."};

inline Attr activation(const std::string& name, const std::string& default_value, const std::string& doc) {
  return {.name = name,
          .type = AttrType::choice,
          .choices = &gate_activations,
          .default_value = default_value,
          .doc = doc};
}

/// An input of a layer that is zeros if it is left out.
inline Input zeros_or(const std::string& name, Ranks ranks, const std::string& doc) {
  return {.name = name,
          .optional = true,
          .same_dtype_as = "x",
          .ranks = ranks,
          .layout = Layout::strided,
          .doc = doc + " It is zeros if it is left out."};
}

}  // namespace raglan::decl
