#pragma once

#include <string>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Beside each cache line of `buffer` that vector code reads or writes, asks for the one that the loop over
/// `variable` will reach after `iterations` more. Halide's own `prefetch` cannot follow an index that is
/// data.
void prefetch_for_later(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                        const Halide::Expr& iterations);

/// The same, as if the loop went on. Whatever the index reads must be safe there too.
void prefetch_past_the_end(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                           const Halide::Expr& iterations);

/// For a buffer that is read in order: inside the loops over `variable`, asks for the line `bytes` further
/// on.
void prefetch_ahead(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                    const Halide::Expr& bytes);

/// Memory that the next call will read.
struct Stream {
  Halide::Expr address, step;
  Halide::Expr is_wanted;  ///< It costs nothing if a specialization decides it.
};

/// Each turn of the loop over `inner`, counted on through the loop over `outer`, brings the line that is
/// `step` bytes further into L2.
void prefetch_next_panel(Scheduler& scheduler, const Halide::VarOrRVar& outer, const Halide::VarOrRVar& inner,
                         const Stream& stream);

}  // namespace raglan::schedules
