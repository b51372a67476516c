// Helpers for testing IR passes on tiny pipelines.
//
// A test whose name starts with "Halide" shows the bug or limit that a pass works around. If one fails after
// an upgrade of Halide, the pass may no longer be needed.
#pragma once

#include <Halide.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "generators/compiler/gpu/bypass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {

using namespace Halide;
using namespace Halide::Internal;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The features that Raglan's kernels are compiled with, on a fixed CPU so that tests can read the assembly.
inline Target cpu_target() {
  return Target(
      "x86-64-linux-sse41-avx-avx2-fma-f16c-no_runtime-no_bounds_query-no_asserts-large_buffers-strict_"
      "float");
}
inline Target gpu_target() {
  return cpu_target().with_feature(Target::OpenCL).with_feature(Target::CLDoubles);
}
inline Target jit_target() { return get_host_target().with_feature(Target::StrictFloat); }

inline Module module_of(Pipeline pipeline, const Target& target = cpu_target()) {
  return pipeline.compile_to_module(pipeline.infer_arguments(), "tiny", target, LinkageType::External);
}

inline Stmt lowered(const Pipeline& pipeline) { return module_of(pipeline).functions().back().body; }

inline Stmt lowered_for_gpu(const Pipeline& pipeline) {
  OffloadBypass bypass;
  bypass.attach(pipeline);
  Module module = module_of(pipeline, gpu_target());
  bypass.restore(module);
  return module.functions().back().body;
}

inline std::string assembly_of(const Module& module) {
  const TemporaryFile file("raglan", ".s");
  module.compile({{OutputFileType::assembly, file.pathname()}});
  return text_in(file.pathname());
}

/// Returns the nodes of one kind in `code`, outermost first. They are valid for as long as `code` is.
template <class Node>
std::vector<const Node*> all(const Stmt& code) {
  struct Collect : IRVisitor {
    using IRVisitor::visit;
    void visit(const Node* node) override {
      found.push_back(node);
      IRVisitor::visit(node);
    }
    std::vector<const Node*> found;
  } collect;
  code.accept(&collect);
  return collect.found;
}

template <class T>
std::vector<T> elements_of(const Buffer<T>& buffer) {
  return {buffer.data(), buffer.data() + buffer.number_of_elements()};
}

template <class T>
Buffer<T> buffer_of(const std::vector<T>& elements) {
  Buffer<T> buffer(static_cast<int>(elements.size()));
  std::ranges::copy(elements, buffer.data());
  return buffer;
}

/// Matches a function that throws because one of Raglan's passes did not find what it expected.
inline auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<std::logic_error>(HasSubstr(words));
}

}  // namespace raglan::gen
