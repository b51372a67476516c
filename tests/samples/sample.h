// Makes the tensors for an operator's sample, which "generators/interface/schema/sample.h" describes. The
// list of variants comes from the declarations, so any test that loops over it covers a new operator too.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generators/interface/emit/samples.h"
#include "runtime/registry/registry.h"

namespace raglan::test {

/// An operator, with the attributes that differ from those of its default call.
struct Variant : gen::CallVariant {
  const decl::Op* op;
  std::string group;
  bool has_own_kernels;  ///< Its line in generators/ops/CMakeLists.txt names kernels.

  [[nodiscard]] const std::string& name() const { return op->name; }
  [[nodiscard]] const decl::Traits& traits() const { return op->traits; }
  [[nodiscard]] const registry::Operator& callable() const { return **registry::find(name()); }
  /// Null if the operator has no attribute of that name.
  [[nodiscard]] const decl::Attr* attr(const std::string& name) const;
  [[nodiscard]] const decl::Output& output(const std::string& name) const;
  /// The dtypes of the input that accepts the most.
  [[nodiscard]] decl::DTypes dtypes() const;
};

/// The default variant of each operator.
const std::vector<Variant>& all_operators();
/// Every variant of each operator, as `gen::variants_of` lists them.
const std::vector<Variant>& all_variants();

enum class Elements {
  /// Floats in -1..1 or integers in 1..9. Each depends only on the input's name, the sequence and the
  /// position in it.
  varied,
  realistic,  ///< As `varied`, but weights are scaled by their fan-in, and inputs are positive where they
              ///< must be.
  ones,       ///< Every float is 1.
  last_only,  ///< All the sequences but the last hold zeros, which take no memory.
  repeated,   ///< Each tensor is a single zero, with strides of 0.
};

/// `decl::SampleRequest` describes most of these.
struct Sizes {
  std::vector<std::int64_t> lengths{3, 0, 5, 1};
  std::int64_t width = 6;
  std::int64_t height = 5;
  std::int64_t vocabulary = 0;
  decl::InputShapes shapes{};
  int rank = 2;
  DType dtype = DType::float32;
  DType id_dtype = DType::int64;
  /// The number of LoD levels. Each outer level has an entry for each sequence.
  int depth = 1;
  /// The batch has the values of a longer one, from this sequence on.
  std::int64_t first_sequence = 0;
  Elements elements = Elements::varied;
};

/// The inputs are on the host, and contiguous unless they are `Elements::repeated`.
registry::Call sample_of(const Variant& variant, const Sizes& sizes = {});

/// The one tensor or the list's tensors. A rank table has none.
TensorList tensors_in(const registry::Value& value);

}  // namespace raglan::test
