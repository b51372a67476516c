// A sample is a valid call of an operator, at any size. The contract tests, the fuzzers, the benchmarks and
// the tuner all make their calls from samples.
//
// By default each required input is a ragged batch with rows of `width` elements, a list has two such
// batches, a rank table is that of the batch, and each required attribute gets a simple value. An operator
// for which that is not a valid call, or that has optional inputs, declares the difference in `Op::sample`:
//
//   .sample = [](Sample& s) {
//     s.weights("w", {s.width, s.height}, s.width);
//     s.fixed("bias", {s.height});
//   }
//
// The result must be valid for any sizes, including a width or height of 0 and a batch with no rows.
#pragma once

#include <raglan/dtype.h>

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace raglan::decl {

using Integers = std::vector<std::int64_t>;
/// A choice, a dtype or an initializer is given by its name, and a flag as 0 or 1.
using AttrValue = std::variant<std::string, std::int64_t, Integers>;
using AttrValues = std::map<std::string, AttrValue>;
/// Shapes, by the name of the input.
using InputShapes = std::map<std::string, Integers>;

/// As the first size of one of the `InputShapes`, this stands for the rows of the batch, with its LoD.
inline constexpr std::int64_t batch_rows = -1;

/// What a test or a workload asks for.
struct SampleRequest {
  Integers lengths{};
  std::int64_t width = 0;
  std::int64_t height = 0;      ///< A second size, such as the output width of a layer.
  std::int64_t vocabulary = 0;  ///< If it is not 0, all ids and indices are drawn below it.
  // An input gets the nearest rank and dtype that it may have.
  int rank = 2;
  DType dtype = DType::float32;
  DType id_dtype = DType::int64;
  AttrValues attrs{};    ///< These take the place of the sample's own values.
  InputShapes shapes{};  ///< So do these.
  bool with_optional_inputs = true;
};

/// One input of a sample, or one tensor of an input that is a list. Its elements are random, unless it says
/// where they come from.
struct SampleInput {
  enum class Kind { ragged, per_sequence, fixed, column, output_of, rank_table };

  std::string name;
  Kind kind;
  Integers shape{};  ///< It leaves out the rows of a ragged input, and the sequences of a `per_sequence`.
  std::int64_t limit = 0;   ///< If it is not 0, integers are drawn from 0 to `limit - 1`.
  std::int64_t fan_in = 0;  ///< If it is not 0, workloads divide the elements by its square root.
  int sequence_axis = 0;
  Integers values{};
  std::string op{}, output{};
  DType dtype = DType::float32;
};

struct Sample : SampleRequest {
  /// The input has the batch's rows and LoD.
  void ragged(const std::string& name, const Integers& row_shape) {
    inputs.push_back({name, SampleInput::Kind::ragged, row_shape});
  }
  /// The input is a ragged column of indices from 0 to `limit - 1`.
  void indices(const std::string& name, std::int64_t limit) {
    inputs.push_back({.name = name, .kind = SampleInput::Kind::ragged, .limit = limit});
  }
  /// The input has an entry for each sequence along `axis`, and `other_sizes` along the other axes.
  void per_sequence(const std::string& name, const Integers& other_sizes, int axis = 0) {
    inputs.push_back(
        {.name = name, .kind = SampleInput::Kind::per_sequence, .shape = other_sizes, .sequence_axis = axis});
  }
  /// The input is the same for every batch.
  void fixed(const std::string& name, const Integers& shape) { weights(name, shape, 0); }
  /// The input is fixed, and each result is a sum of `fan_in` products with its elements.
  void weights(const std::string& name, const Integers& shape, std::int64_t fan_in) {
    inputs.push_back({.name = name, .kind = SampleInput::Kind::fixed, .shape = shape, .fan_in = fan_in});
  }
  /// The input holds exactly these integers.
  void column(const std::string& name, const Integers& values) {
    inputs.push_back({.name = name, .kind = SampleInput::Kind::column, .values = values});
  }
  /// The input is an output of the sample of the operator `op`, at the same sizes and with the same
  /// attributes.
  void output_of(const std::string& name, const std::string& op, const std::string& output = "out") {
    inputs.push_back({.name = name, .kind = SampleInput::Kind::output_of, .op = op, .output = output});
  }

  /// Sets an attribute, unless the request has set it.
  void set(const std::string& name, const AttrValue& value) { attrs.emplace(name, value); }
  /// The value of an integer attribute or a flag in this call. It is 0 if the operator has no such attribute.
  [[nodiscard]] std::int64_t number(const std::string& name) const;
  [[nodiscard]] std::string choice(const std::string& name) const;

  // Facts about the batch.
  std::int64_t rows = 0, longest = 0;
  /// The number of rows for a table that ids point into.
  std::int64_t table_rows = 0;

  std::map<std::string, std::string> default_attrs{};
  std::vector<SampleInput> inputs{};
};

inline std::string Sample::choice(const std::string& name) const {
  return attrs.contains(name) ? std::get<std::string>(attrs.at(name)) : default_attrs.at(name);
}

inline std::int64_t Sample::number(const std::string& name) const {
  if (attrs.contains(name)) return std::get<std::int64_t>(attrs.at(name));
  const std::string text = default_attrs.contains(name) ? default_attrs.at(name) : "0";
  return text == "true" ? 1 : text == "false" ? 0 : std::stoll(text);
}

}  // namespace raglan::decl
