// Makes the arguments of one sample.
#pragma once

#include "tests/samples/sample.h"

namespace raglan::test {

class Sampler {
 public:
  using Ints = std::vector<std::int64_t>;

  Sampler(const Variant& variant, const Sizes& given);

  // Each of these gives the input `name`, or one more tensor of it if it is a list. Its integers are from 0
  // to `below - 1`, if that is given.

  /// Under the batch's LoD.
  void rows(const std::string& name, const Ints& row_shape, std::int64_t below = 0);
  /// The sequences run along `axis`.
  void per_sequence(const std::string& name, Ints other_sizes, int axis = 0);
  /// The same for every batch.
  void fixed(const std::string& name, const Ints& shape, std::int64_t below = 0);
  void column(const std::string& name, const Ints& values);
  /// The `output` of the operator `op`.
  void made_by(const std::string& name, const std::string& op, registry::Call call,
               const std::string& output = "out");

  /// Sets an attribute, unless the variant has.
  void set(const std::string& name, const registry::Attribute& value) { call.attrs.emplace(name, value); }
  void set_list(const std::string& name, const Ints& values);
  /// Its value, or else its default.
  [[nodiscard]] std::int64_t number(const std::string& name) const;
  [[nodiscard]] std::string choice(const std::string& name) const;

  /// What the input gets if its operator's recipe is silent: rows of `width`, or the batch's rank table.
  void usual(const std::string& name);
  [[nodiscard]] Ints shape_of(const std::string& name) const;
  [[nodiscard]] Tensor batch(DType dtype, const Ints& row_shape, const std::string& name = "x",
                             std::int64_t below = 0) const;
  [[nodiscard]] RankTable rank_table() const;

  registry::Call finish() &&;

  const Variant& variant;
  const Sizes& sizes;
  const Lod lod;
  const std::int64_t sequences = lod.sequences();
  const std::int64_t width = sizes.width;
  const std::int64_t height = sizes.height;
  registry::Call call{.attrs = variant.attrs};

 private:
  [[nodiscard]] const decl::Input& input(const std::string& name) const;
  [[nodiscard]] DType dtype_of(const std::string& name) const;
  /// `ends` cuts the first axis into the parts that have values of their own. The first is `first_part`.
  [[nodiscard]] Tensor tensor(const std::string& name, DType dtype, const Ints& shape,
                              std::span<const std::int64_t> ends, std::int64_t first_part,
                              std::int64_t below) const;
  void give(const std::string& name, const Tensor& tensor);
};

/// Gives the arguments that depend on one another.
void follow_recipe(Sampler& sampler);

}  // namespace raglan::test
