#pragma once

#include <Halide.h>

#include "schedules/common/extension.h"
#include "schedules/tuning/knobs.h"

namespace raglan::schedules {

/// What a schedule needs in addition to its stages.
struct Scheduler {
  Halide::Target target;
  tuning::Knobs& knobs;
  Halide::Pipeline pipeline;
  Extension extension = Extension::none;

  /// How many vector registers there are.
  [[nodiscard]] int registers() const {
    return target.arch == Halide::Target::ARM || lanes(Halide::Float(32)) == 16 ? 32 : 16;
  }
  /// Whether this is the code for old x86 CPUs, which have no masked moves.
  [[nodiscard]] bool is_fallback() const {
    return target.arch == Halide::Target::X86 && !target.has_feature(Halide::Target::AVX2);
  }
  /// How many of `type` fit in a vector register.
  [[nodiscard]] int lanes(const Halide::Type& type) const {
    // Halide is told that AVX-VNNI code is for AVX-512, because it has the instruction only there.
    return target.natural_vector_size(type) / (extension == Extension::avxvnni ? 2 : 1);
  }
  /// Like `lanes`, but limited by the knob `vector_bytes`, which the schedule must have.
  [[nodiscard]] int tuned_lanes(const Halide::Type& type) const {
    return std::min(lanes(type), knobs["vector_bytes"] / type.bytes());
  }
};

}  // namespace raglan::schedules
