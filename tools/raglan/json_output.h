// Writes tensors as JSON directly to a stream, since a file's tensors may be large.
#pragma once

#include <raglan/io.h>

#include <iosfwd>

#include "runtime/registry/registry.h"

namespace raglan::tool {

/// Writes `{"tensor": ...}` for a single unnamed tensor, `{"list": [...]}` for other unnamed tensors, or
/// `{"tensors": {...}}` for named ones.
void write_json(std::ostream& out, const io::Contents& contents);

/// `{"outputs": {...}}`, with `"input_grads"` too after a backward pass. A rank table is written as its two
/// columns.
void write_json(std::ostream& out, const registry::Call& answered);

/// Returns the tensors `indices` and `lengths`, which are views of the table.
NamedTensors columns_of(const RankTable& table);

/// Whether the file holds one unnamed tensor, in a format that has no notion of a list.
bool holds_lone_tensor(const io::Contents& contents);

}  // namespace raglan::tool
