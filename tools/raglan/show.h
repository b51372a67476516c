#pragma once

#include <raglan/io.h>

#include <iosfwd>

namespace raglan::tool {

/// Prints a single tensor in full, or else a line for each tensor with its first values.
void show(std::ostream& out, const io::Contents& contents);

}  // namespace raglan::tool
