#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "schedules/tuning/space.h"

namespace raglan::tuning {

using Settings = std::map<std::string, int>;

/// The settings of each entry, by its name, which is FAMILY/DTYPE/TARGET/SHAPE.
using Database = std::map<std::string, Settings>;

/// The knobs of one variant of a kernel, for one target: those of its entry, or else the usual ones.
class Knobs {
 public:
  Knobs(const Database& database, std::string dtype, std::string target)
      : database_(database), dtype_(std::move(dtype)), target_(std::move(target)) {}

  /// A schedule starts with this.
  void open(const Space& space) {
    entry_ = space.family + "/" + dtype_ + "/" + target_ + "/" + space.shape;
    if (database_.contains(entry_)) values_ = database_.at(entry_);
    for (const Knob& knob : space.knobs) values_.try_emplace(knob.name, knob.default_value);
  }

  int operator[](const std::string& name) { return read_[name] = values_.at(name); }

  /// For a knob that the host reads, which cannot be more than the schedule has room for.
  void limit(const std::string& name, int most) { values_[name] = std::min(values_.at(name), most); }
  [[nodiscard]] int for_host(const std::string& name) const {
    return values_.contains(name) ? values_.at(name) : 0;
  }

  /// Empty if the schedule has no space.
  [[nodiscard]] const std::string& entry() const { return entry_; }
  /// All that the kernel's code depends on.
  [[nodiscard]] const Settings& read() const { return read_; }

 private:
  const Database& database_;
  std::string dtype_, target_, entry_;
  Settings values_, read_;
};

}  // namespace raglan::tuning
