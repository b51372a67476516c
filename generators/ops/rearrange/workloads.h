// The workloads of the operators that copy whole sequences, or parts of them.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Workloads sequence_copy_workloads() {
  return at_widths(sentences(), {1, 16, 100, 256}) + at_widths(graph(), {1});
}

/// A padded batch is many times the size of a ragged one, so wide rows get fewer sequences.
inline Workloads padding_workloads() {
  return at_widths(sentences(), {1, 16}) + at_widths(sentences(512), {100, 256});
}

}  // namespace raglan::decl
