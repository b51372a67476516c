// The workloads of the operators that move rows in the order of a rank table.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Workloads ranked_move_workloads() {
  return at_widths(sentences(), {1, 16, 64, 100, 256}) +
         Workloads{{sentences(512), 64}, {sentences().times(10), 64}, {graph(), 16}};
}

}  // namespace raglan::decl
