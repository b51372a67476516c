// How a schedule declares its knobs. No knob may change the bits of a result. Users' databases name these
// knobs and their values, so a value may be added but never removed, and a new name needs a migration in
// tools/raglan_tune/database.py.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace raglan::tuning {

struct Knob {
  std::string name;
  int default_value;
  std::vector<int> values;  ///< In ascending order. The tuner assumes that neighbouring values perform alike.
};

enum class Backend { cpu, gpu };

/// The knobs of one schedule. Each is declared as an `inline const` in its family's knobs.h.
struct Space {
  Space(std::string family, std::string shape, Backend backend, std::vector<Knob> knobs)
      : family(std::move(family)), shape(std::move(shape)), backend(backend), knobs(std::move(knobs)) {
    all().push_back(this);
  }
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;

  /// Every space that this program includes, so that no central list has to name them.
  static std::vector<const Space*>& all() {
    static std::vector<const Space*> spaces;
    return spaces;
  }

  std::string family;  ///< The name of its folder.
  std::string shape;   ///< The class of inputs that this schedule is for.
  Backend backend;
  std::vector<Knob> knobs;
};

inline std::vector<int> powers_of_two(int lowest, int highest) {
  std::vector<int> values;
  for (int value = lowest; value <= highest; value *= 2) values.push_back(value);
  return values;
}

/// CPU kernels are serial. The host divides their work among threads, in tasks that each read and write about
/// this much.
inline Knob task_kib(int default_value) { return {"task_kib", default_value, powers_of_two(8, 2048)}; }

/// The size from which the host writes a result with non-temporal stores.
inline Knob streamed_mib() { return {"streamed_mib", 12, {2, 4, 8, 12, 16, 24, 32, 64}}; }

/// How far ahead to prefetch. 0 leaves it to the hardware.
inline Knob prefetch_bytes(int default_value, int highest = 16 << 10) {
  std::vector<int> values = powers_of_two(256, highest);
  values.insert(values.begin(), 0);
  return {"prefetch_bytes", default_value, values};
}

/// Vectors are this wide, unless the CPU's are narrower.
inline Knob vector_bytes() { return {"vector_bytes", 64, {16, 32, 64}}; }

inline Knob vectors_per_step(int default_value, int highest = 8) {
  return {"vectors_per_step", default_value, powers_of_two(1, highest)};
}

/// Whether the inner of two loops over tiles goes down the rows, or across them.
inline Knob down_first() { return {"down_first", 1, {0, 1}}; }

inline Knob block_threads() { return {"block_threads", 256, powers_of_two(32, 512)}; }

}  // namespace raglan::tuning
