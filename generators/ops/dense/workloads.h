// The workloads of the operators that work along one axis of a dense tensor.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

/// In each workload `input` has three dimensions, and the operator works along the middle one.
inline Workloads along_middle_axis(const std::string& input) {
  Workloads workloads;
  for (const Integers& shape :
       {Integers{2048, 384, 1}, {32768, 32, 1}, {65536, 5, 1}, {1, 2048, 384}, {512, 8, 64}}) {
    workloads.push_back({.attrs = {{"axis", 1}}, .shapes = {{input, shape}}});
  }
  return workloads;
}

}  // namespace raglan::decl
