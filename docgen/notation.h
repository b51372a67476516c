// The Python-like notation for examples in declarations. docgen translates it into C++ and Python.
//
//   x = sequences([1, 2], [3]); reorder_lod_tensor_by_rank(x, lod_rank_table(x, level=0))
//
// Inputs and required attributes may be positional. In the last call, `out=x` writes into `x`, and
// `max_index=true` asks for that output. The values are:
//
//   1.5  nan  -inf  true  "text"  average  int32   attributes, with choices and dtypes as bare words
//   [[1, 2], [3, 4]]                               a float32 tensor; or a list, if the argument is a list
//   int64([1, 2], lod=[[0, 2]], shape=[2, 1])      a tensor of any dtype; `lod` and `shape` are optional
//   sequences([1, 2], [], [3], dtype=int64)        a tensor with one LoD level; `dtype` is optional
//   xavier(magnitude=2)  dict(name=[1, 2])         an initializer; tensors by name
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "generators/interface/schema/op.h"

namespace raglan::docgen {

/// A node of the syntax tree.
struct Node {
  enum class Kind { word, list, call };

  Kind kind = Kind::word;
  std::string word{};  ///< A name, a number, a string with its quotes, or the called function's name.
  std::vector<Node> items{};
  std::string label{};  ///< The keyword or variable name before `=`, if there is one.
};

/// Any variable assignments, followed by the final call.
using Script = std::vector<Node>;

Script parse(std::string_view text);
std::string to_text(const Script& script);

/// Returns the positional and keyword arguments of `call` by name. `Call` is `Node` or `const Node`.
template <class Call>
std::map<std::string, Call*> arguments_of(Call& call, const decl::Op& op);

}  // namespace raglan::docgen
