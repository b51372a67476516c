// What the JSON files of a model's folder say.
#pragma once

#include <raglan/choices.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "models/families.h"

namespace raglan::models {

struct Settings {
  /// Refuses what is not implemented.
  static Settings read(const std::filesystem::path& folder);

  std::filesystem::path weights;
  Family family{};
  std::int64_t hidden_size = 0, inner_size = 0, layers = 0, heads = 0;
  std::int64_t words = 0, positions = 0, token_types = 0;
  std::optional<std::int64_t> skipped_id;
  double epsilon = 0;
  Activation activation = Activation::identity;
  bool estimates_gelu = false;  ///< By `tanh`, which no product fuses.

  std::int64_t max_tokens = 0;
  std::vector<PoolType> poolings{PoolType::average};  ///< Their results stand side by side.
  bool normalizes = false;
  std::int64_t labels = 0;
  Activation score_activation = Activation::identity;

  [[nodiscard]] std::int64_t first_position() const { return skipped_id ? *skipped_id + 1 : 0; }
};

}  // namespace raglan::models
