#pragma once

#include "docgen/notation.h"

namespace raglan::docgen {

/// A tensor as the notation spells it out.
struct Literal {
  explicit Literal(const Term& term);

  DType dtype = DType::float32;
  std::vector<std::string> shape;  ///< Of one row, if it was given as sequences.
  bool as_sequences = false;
  std::vector<std::vector<std::string>> numbers;  ///< Those of each sequence, or else all in one list.
  const Term* lod = nullptr;
};

}  // namespace raglan::docgen
