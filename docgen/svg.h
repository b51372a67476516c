#pragma once

#include "docgen/scene.h"

namespace raglan::docgen {

/// Draws `scene` on a transparent background, in colours that are legible on light and dark pages.
std::string to_svg(const Scene& scene);

}  // namespace raglan::docgen
