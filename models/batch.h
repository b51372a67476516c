// A call's token ids, checked against a model's sizes.
#pragma once

#include "models/backbone.h"
#include "runtime/core/columns.h"

namespace raglan::models {

class Batch {
 public:
  Batch(const Backbone::Sizes& sizes, const Tensor& ids, const std::optional<Tensor>& types,
        const Context& context);

  /// The tokens of texts `first..last-1`.
  [[nodiscard]] TokenBatch tokens(std::int64_t first, std::int64_t last) const;

  const std::span<const std::int64_t> offsets;

 private:
  // These are on the host.
  Tensor ids_;
  std::optional<Tensor> types_;
};

}  // namespace raglan::models
