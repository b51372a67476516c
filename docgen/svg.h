#pragma once

#include "docgen/scene.h"

namespace raglan::docgen {

/// It has no background, and its colours read on light and on dark pages.
std::string to_svg(const Scene& scene);

}  // namespace raglan::docgen
