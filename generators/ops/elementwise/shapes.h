// What the declarations of elementwise operators have in common.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Input elementwise_input(const DTypes& dtypes, const Ranks& ranks = {}) {
  return {.name = "x", .dtypes = dtypes, .ranks = ranks, .layout = Layout::strided, .doc = "The operand."};
}

inline Output like_x_in_place(const std::string& doc) {
  return {
      .shape_of = "x", .lod = {LodRule::kept}, .layout = Layout::strided, .in_place_of = {"x"}, .doc = doc};
}

/// Adds the arguments and the common edge cases to `op`, which gives its own prose and examples.
inline Op unary_op(const DTypes& dtypes, Op op) {
  op.form = Form::elementwise;
  op.inputs = {elementwise_input(dtypes)};
  op.outputs = {like_x_in_place("The result for each element.")};
  op.page.edge_cases.push_back({"Empty", op.name + "([])"});
  op.page.edge_cases.push_back({"In place", "x = [-1, 4]; " + op.name + "(x, out=x)"});
  return op;
}

/// Adds the arguments of an operator whose two operands broadcast. `operands` are a square matrix and a
/// vector, for the examples of `axis`.
inline Op broadcasting_op(const DTypes& dtypes, const std::string& operands, Op op) {
  op.rule +=
      " The operands broadcast: in each dimension their sizes must be equal, or one of them must be 1 and is "
      "repeated. If both operands have a LoD, they must have the same sequences, and they are aligned by "
      "rows.";
  op.inputs = {{.name = "x", .dtypes = dtypes, .layout = Layout::strided, .doc = "The left operand."},
               {.name = "y", .same_dtype_as = "x", .layout = Layout::strided, .doc = "The right operand."}};
  op.attrs = {{.name = "axis",
               .type = AttrType::integer,
               .minimum = -1,
               .default_value = "-1",
               .doc = "The dimension at which the operand of lower rank (`y` if the ranks are equal) starts; "
                      "its trailing sizes of 1 may extend past the other's last dimension. -1 aligns the "
                      "shapes at their ends."}};
  op.outputs = {{.lod = {LodRule::kept_if, {"x", "y"}, "its rows are those of the result"},
                 .layout = Layout::strided,
                 .doc = "The result, in the broadcast shape."}};

  op.traits.broadcasts = true;
  const auto call = [&](const std::string& arguments) { return op.name + "(" + arguments + ")"; };
  Page& page = op.page;
  page.examples.insert(
      page.examples.begin(),
      {{"Aligned at the ends", call(operands + ", axis=-1"), "`y` has a value for each column of `x`."},
       {"An explicit axis", call(operands + ", axis=0"),
        "`y` starts at dimension 0, so it has a value for each row."}});
  for (Peer* peer : {&page.mxnet, &page.pytorch, &page.onnx}) {
    if (!peer->name.empty()) {
      peer->difference += peer->difference.empty() ? "It has no `axis`." : " It has no `axis`.";
    }
  }
  return op;
}

/// An operator on two tensors of numbers, with the edge cases that all of those have.
inline Op number_op(const DTypes& dtypes, const std::string& operands, Op op) {
  op = broadcasting_op(dtypes, operands, std::move(op));
  const auto call = [&](const std::string& arguments) { return op.name + "(" + arguments + ")"; };
  Page& page = op.page;
  page.edge_cases.insert(page.edge_cases.end(), {{"NaN", call("[nan, 2], [2, nan]")},
                                                 {"Empty", call("float32([], shape=[0, 2]), [1, 2]")},
                                                 {"A LoD", call("sequences([2, 4], [6]), 2")}});
  page.refusals.push_back({"Sizes that differ", call("[1, 2, 3], [1, 2]")});
  page.refusals.push_back({"Sequences that differ", call("sequences([1, 2], [3]), sequences([1], [2, 3])")});
  return op;
}

/// An operator whose result has the dtype of its two operands.
inline Op binary_op(const std::string& operands, Op op) {
  op = number_op(numbers, operands, std::move(op));
  op.outputs[0].in_place_of = {"x", "y"};
  op.page.edge_cases.push_back({"In place", "x = [2, 4]; " + op.name + "(x, 2, out=x)"});
  return op;
}

}  // namespace raglan::decl
