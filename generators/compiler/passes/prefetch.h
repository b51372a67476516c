// Software prefetches for CPU schedules. Halide's own `prefetch` is always non-temporal, and cannot follow an
// index that is loaded from memory.
//
// These passes find loops and buffers by name, and lowering throws if a pass has nowhere to put a prefetch. A
// distance that is the constant 0 asks for no prefetch.
#pragma once

#include <Halide.h>

#include <string>

namespace raglan::gen {

/// For each cache line of `buffer` that dense vector code reads or writes inside `loop`, prefetches the line
/// that the same access will reach `iterations` later, or in the loop's last iteration if that comes first.
void prefetch_for_later(const Halide::Pipeline& pipeline, const std::string& buffer,
                        const Halide::VarOrRVar& loop, const Halide::Expr& iterations);

/// Like `prefetch_for_later`, but looks past the end of the loop. Any load in the index must be safe there
/// too.
void prefetch_past_the_end(const Halide::Pipeline& pipeline, const std::string& buffer,
                           const Halide::VarOrRVar& loop, const Halide::Expr& iterations);

/// For a buffer that is accessed in order: beside each dense vector access inside `loop`, prefetches `bytes`
/// further on.
void prefetch_ahead(const Halide::Pipeline& pipeline, const std::string& buffer,
                    const Halide::VarOrRVar& loop, const Halide::Expr& bytes);

/// Memory that the kernel's next call will read.
struct NextPanel {
  Halide::Expr address;
  Halide::Expr step;       ///< In bytes.
  Halide::Expr is_wanted;  ///< This test costs nothing if a specialization decides it.
};

/// Makes each iteration of `inner` prefetch one line of `panel` into L2. The address advances by `panel.step`
/// each time, and carries on from one iteration of `outer` to the next.
void prefetch_next_panel(const Halide::Pipeline& pipeline, const Halide::VarOrRVar& outer,
                         const Halide::VarOrRVar& inner, const NextPanel& panel);

}  // namespace raglan::gen
