// What the generated entry points and an operator's host code agree on: the types and functions of
// "host/NAME.h".
#pragma once

#include "generators/interface/emit/code.h"

namespace raglan::gen {

std::string args_type(const decl::OpFile& file);
std::string plan_type(const decl::OpFile& file);
/// Returns the expression for the spec of `output`, given a plan in the variable `planned`.
std::string planned_spec(const decl::Op& op, const decl::Output& output);
/// The outputs that the host code writes.
std::vector<decl::Output> written_outputs(const decl::Op& op);
/// Declares an output as a parameter of the host code. An optional output is a pointer.
std::string output_parameter(const decl::Output& output);

/// Operators that share host code differ only in their names, and in their elementwise kernels if each has
/// one.
bool is_given_name(const decl::OpFile& file);
bool is_given_kernel(const decl::OpFile& file);

/// Whether the host code needs this argument to be contiguous.
bool needs_contiguous(const auto& argument) {
  return argument.kind != decl::Kind::rank_table && argument.layout == decl::Layout::rows;
}

/// Defines `checked_args`, which makes the declared checks and returns the host code's arguments.
void add_checked_args(Code& code, const decl::OpFile& file, const decl::Op& op);
/// Emits the start of a `DeviceCall`, and the checks that each input in `args` is on its device.
void add_device_checks(Code& code, const decl::Op& op);

}  // namespace raglan::gen
