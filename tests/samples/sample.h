// A valid call of any operator, at any size. The declarations say which operators and attributes there are,
// so whatever runs over `all_variants` takes in a new operator unasked.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "generators/interface/schema/op.h"
#include "runtime/registry/registry.h"

namespace raglan::test {

/// An operator, with the attributes that are not to have their usual values.
struct Variant {
  const decl::Op* op;
  std::string family;
  std::string title = op->name;
  std::map<std::string, registry::Attribute> attrs{};
  bool with_optional_inputs = true;

  [[nodiscard]] const std::string& name() const { return op->name; }
  [[nodiscard]] const registry::Operator& callable() const { return **registry::find(name()); }
  /// Null if it has none of that name.
  [[nodiscard]] const decl::Attr* attr(const std::string& name) const;
  /// Those of the input that takes the most.
  [[nodiscard]] decl::DTypes dtypes() const;
};

/// Each operator once.
const std::vector<Variant>& all_operators();
/// Those, and again for each other value of each choice and flag, for another axis or count, and without the
/// optional inputs.
const std::vector<Variant>& all_variants();

enum class Elements {
  varied,     ///< Floats in -1..1 or integers in 1..9, set by the input, the sequence and the place in it.
  ones,       ///< In place of those floats.
  last_only,  ///< Zeros that take no memory, in all the sequences but the last.
  repeated,   ///< One zero, under strides of 0.
};

struct Sizes {
  std::vector<std::int64_t> lengths{3, 0, 5, 1};
  std::int64_t width = 6;
  /// The other side of a matrix of weights.
  std::int64_t height = 5;
  /// An input gets the nearest rank and dtype that it may have.
  int rank = 2;
  DType dtype = DType::float32;
  DType id_dtype = DType::int64;
  /// Each outer level has an entry for each sequence.
  int depth = 1;
  /// Where the batch starts in a longer one, whose values it shares.
  std::int64_t first_sequence = 0;
  Elements elements = Elements::varied;
};

/// The inputs are on the host, and contiguous unless they are `Elements::repeated`.
registry::Call sample_of(const Variant& variant, const Sizes& sizes = {});

/// One tensor, a list's, or none for a rank table.
TensorList tensors_in(const registry::Value& value);

}  // namespace raglan::test
