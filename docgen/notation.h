// How declarations write their examples, so that one text serves every language. It reads like Python.
//
//   x = sequences([1, 2], [3]); reorder_lod_tensor_by_rank(x, lod_rank_table(x, level=0))
//
// Inputs and required attributes may go by position. In the last call, `out=x` writes into `x`, and
// `max_index=true` asks for that output. The values are:
//
//   1.5  nan  -inf  true  "text"  average  int32   attributes, with choices and dtypes as bare words
//   [[1, 2], [3, 4]]                               a float32 tensor; or a list, where one is wanted
//   int64([1, 2], lod=[[0, 2]], shape=[2, 1])      a tensor of any dtype; `lod` and `shape` are optional
//   sequences([1, 2], [], [3], dtype=int64)        a tensor with one level; `dtype` is optional
//   xavier(magnitude=2)  dict(name=[1, 2])         an initializer; tensors by name
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "generators/interface/schema/op.h"

namespace raglan::docgen {

struct Term {
  enum class Kind { word, list, call };

  Kind kind = Kind::word;
  std::string word{};  ///< A name, a number, text with its quotes, or what is called.
  std::vector<Term> items{};
  std::string label{};  ///< What stands before its `=`.
};

/// Terms that give names to values, and then the call.
using Script = std::vector<Term>;

Script parse(std::string_view text);
std::string to_text(const Script& script);

/// The arguments of `call` by name, however they were given. `Call` is `Term`, const or not.
template <class Call>
std::map<std::string, Call*> arguments_of(Call& call, const decl::Op& op);

}  // namespace raglan::docgen
