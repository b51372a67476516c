#pragma once

#include "docgen/notation.h"

namespace raglan::docgen {

/// A tensor literal, parsed from the notation in "docgen/notation.h".
struct Literal {
  explicit Literal(const Node& node);

  DType dtype = DType::float32;
  std::vector<std::string> shape;  ///< The tensor's shape, or the shape of one row if `as_sequences`.
  bool as_sequences = false;
  std::vector<std::vector<std::string>> numbers;  ///< One list per sequence, or else a single flat list.
  const Node* lod = nullptr;
};

}  // namespace raglan::docgen
