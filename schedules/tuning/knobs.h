#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "schedules/tuning/space.h"

namespace raglan::tuning {

using Settings = std::map<std::string, int>;

/// The settings of each entry, by its name, which is FAMILY/DTYPE/TARGET/SHAPE.
using Database = std::map<std::string, Settings>;

/// The knobs of one variant of a kernel, for one target. They come from its entry in the database, or else
/// are the defaults.
class Knobs {
 public:
  Knobs(const Database& database, std::string dtype, std::string target)
      : database_(database), dtype_(std::move(dtype)), target_(std::move(target)) {}

  /// Selects the entry for `space`. A schedule calls this before it reads any knob.
  void open(const Space& space) {
    entry_ = space.family + "/" + dtype_ + "/" + target_ + "/" + space.shape;
    if (database_.contains(entry_)) values_ = database_.at(entry_);
    for (const Knob& knob : space.knobs) values_.try_emplace(knob.name, knob.default_value);
  }

  /// Returns a knob's value, and records that the kernel's code depends on it.
  int operator[](const std::string& name) { return read_[name] = values_.at(name); }

  /// Lowers a knob to what the schedule has room for. The host then sees the lowered value too.
  void limit(const std::string& name, int highest) { values_[name] = std::min(values_.at(name), highest); }
  [[nodiscard]] int for_host(const std::string& name) const {
    return values_.contains(name) ? values_.at(name) : 0;
  }

  /// The entry's name, which is empty if the schedule has no knobs.
  [[nodiscard]] const std::string& entry() const { return entry_; }
  /// The knobs that the schedule has read. The kernel's code depends on no others.
  [[nodiscard]] const Settings& read() const { return read_; }

 private:
  const Database& database_;
  std::string dtype_, target_, entry_;
  Settings values_, read_;
};

}  // namespace raglan::tuning
