// What the IR passes share. Only code under generators/compiler/ may use Halide's internals, which can change
// in any release. A pass therefore throws when it does not find what it expects, and has a test in
// tests/passes/.
//
// Several passes use a marker: a call to an undefined function whose name starts with "raglan_". Halide's own
// passes leave such a call alone, and Raglan's pass replaces it after lowering.
#pragma once

#include <Halide.h>

#include <functional>
#include <map>
#include <string>

namespace raglan::gen {

using Pass = std::function<Halide::Internal::Stmt(const Halide::Internal::Stmt&)>;

/// Runs `pass` on the pipeline's whole statement at the end of lowering, after the passes that were added
/// earlier.
void add_pass(Halide::Pipeline pipeline, Pass pass);

/// Returns every Func of the pipeline, by name.
std::map<std::string, Halide::Internal::Function> functions_of(const Halide::Pipeline& pipeline);

/// Throws if `code` still has a marker. Otherwise the mistake would show only when the kernel is linked or,
/// in OpenCL, when it is first run.
void check_no_markers(const Halide::Internal::Stmt& code);

}  // namespace raglan::gen
