#pragma once

#include <nlohmann/json.hpp>

#include "tools/trial/candidate.h"

namespace raglan::trial {

/// One call, or its backward pass, on seeded random data, as tools/raglan_tune/calls.py describes it. Every
/// candidate gets the same memory.
class Case {
 public:
  Case(const nlohmann::json& json, std::span<decltype(&raglan_prepare_run)> candidates,
       const Context& context);
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  /// The first candidate whose outputs differ in any bit from those of candidate 0, or else 0.
  std::size_t first_to_differ(const Context& context);

  /// The best time of a few calls.
  double seconds_of(std::size_t candidate, const Context& context);

 private:
  std::vector<std::byte> answer_of(std::size_t candidate, const Context& context);

  registry::Call call_;
  TensorList outputs_;
  std::vector<Run> runs_;
  int calls_at_once_ = 1;
};

}  // namespace raglan::trial
