// The settings in the JSON files of a model's folder.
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
  std::int64_t hidden_size = 0, intermediate_size = 0, layers = 0, heads = 0;
  std::int64_t words = 0, positions = 0, token_types = 0;
  std::optional<std::int64_t> padding_id;  ///< Set only for families whose positions start after this id.
  double epsilon = 0;
  Activation activation = Activation::identity;
  bool uses_tanh_gelu = false;  ///< GELU's tanh approximation, which no GEMM epilogue fuses.

  std::int64_t max_tokens = 0;
  std::vector<PoolType> poolings{PoolType::average};  ///< Their results are concatenated.
  bool normalizes = false;
  std::int64_t labels = 0;
  Activation score_activation = Activation::identity;

  [[nodiscard]] std::int64_t first_position() const { return padding_id ? *padding_id + 1 : 0; }
};

}  // namespace raglan::models
