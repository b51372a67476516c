// Tensors as JSON text, written as it goes, since a file's tensors may be large.
#pragma once

#include <raglan/io.h>

#include <iosfwd>

#include "runtime/registry/registry.h"

namespace raglan::tool {

/// `{"tensor": ...}` for a lone tensor without a name, `{"list": [...]}` for others, or `{"tensors": {...}}`.
void write_json(std::ostream& out, const io::Contents& contents);

/// `{"outputs": {...}}`. A rank table is written as its two columns.
void write_json(std::ostream& out, const registry::Call& answered);

/// `indices` and `lengths`, which view the table.
NamedTensors columns_of(const RankTable& table);

/// A file of one unnamed tensor, in a format that has no notion of a list.
bool holds_lone_tensor(const io::Contents& contents);

}  // namespace raglan::tool
