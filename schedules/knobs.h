#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace raglan {

/// A number that a schedule may be tuned by. No knob changes a result's bits.
struct Knob {
  const char* name;
  int usual;
  int lowest;
  int highest;
};

/// The values of the knobs for one kernel: the usual ones, unless the build says otherwise.
class Knobs {
 public:
  explicit Knobs(std::map<std::string, int> settings) : settings_(std::move(settings)) {}

  int operator[](const Knob& knob) {
    used_.insert(knob.name);
    const int value = settings_.contains(knob.name) ? settings_.at(knob.name) : knob.usual;
    if (value < knob.lowest || value > knob.highest) {
      throw std::invalid_argument(std::string("knob ") + knob.name + " is " + std::to_string(value) +
                                  ", expected " + std::to_string(knob.lowest) + " to " +
                                  std::to_string(knob.highest));
    }
    return value;
  }

  /// CPU kernels are serial, and the host shares their work among threads in tasks that read and write about
  /// this many bytes. The number travels to it beside the kernel's code.
  [[nodiscard]] int task_bytes() const { return task_bytes_; }
  void set_task_bytes(int usual) { task_bytes_ = (*this)[{"task_bytes", usual, 1 << 10, 1 << 30}]; }

  /// So does the most rows that a kernel takes in one tile of registers.
  [[nodiscard]] int tile_rows() const { return tile_rows_; }
  void set_tile_rows(int usual) { tile_rows_ = (*this)[{"tile_rows", usual, 1, 12}]; }

  void check_all_used() const {
    for (const auto& [name, value] : settings_) {
      if (!used_.contains(name)) throw std::invalid_argument("this kernel has no knob " + name);
    }
  }

 private:
  std::map<std::string, int> settings_;
  std::set<std::string> used_;
  int task_bytes_ = 0;
  int tile_rows_ = 1;
};

}  // namespace raglan
