// The workloads that several operators on sequences share.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

/// For the operators that take an exponential of each element.
inline Workloads score_workloads() {
  return {{sentences(512), 1}, {sentences(512), 3}, {sentences(512), 12},   {sentences(256), 384},
          {graph(), 1},        {graph(), 8},        {graph().times(10), 1}, {equal_lengths(2048, 32), 1},
          {rows(1'000'000), 1}};
}

}  // namespace raglan::decl
