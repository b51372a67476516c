#pragma once

namespace raglan::schedules {

/// Dot-product instructions that a kernel may use. Halide's targets cannot say this: they offer VNNI and BF16
/// only together with the rest of Zen 4's instructions.
enum class Extension { none, avxvnni, avx512vnni, avx512bf16, amx, dotprod };

}  // namespace raglan::schedules
