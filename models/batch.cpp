#include "models/batch.h"

#include "runtime/core/lod_levels.h"
#include "runtime/core/sequence_checks.h"

namespace raglan::models {
namespace {

Tensor checked_column(const char* name, const Tensor& given, std::int64_t rows, std::int64_t limit,
                      const Context& context) {
  if (given.dtype() != DType::int32 && given.dtype() != DType::int64) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected int32 or int64", name, given.dtype());
  }
  if (given.shape() != Shape({rows}) && given.shape() != Shape({rows, 1})) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected a column of {}", name, given.shape(), rows);
  }
  Tensor on_host = *given.to_host(context);
  const HostColumn column(on_host);
  for (std::int64_t row = 0; row < rows; ++row) {
    if (column[row] < 0 || column[row] >= limit) {
      refuse(StatusCode::out_of_range, "{}[{}] is {}, expected 0 to {}", name, row, column[row], limit - 1);
    }
  }
  return on_host;
}

std::span<const std::int64_t> offsets_of_texts(const Tensor& ids, std::int64_t room) {
  if (ids.lod().empty()) {
    refuse(StatusCode::invalid_lod, "ids has no LoD, expected one that cuts its rows into texts");
  }
  const std::span<const std::int64_t> offsets = last_level(ids.lod()).offsets;
  for (std::size_t text = 0; text + 1 < offsets.size(); ++text) {
    if (const std::int64_t length = offsets[text + 1] - offsets[text]; length > room) {
      refuse(StatusCode::too_large, "text {} has {} tokens, but the model has positions for {}", text, length,
             room);
    }
  }
  return offsets;
}

}  // namespace

Batch::Batch(const Backbone::Sizes& sizes, const Tensor& ids, const std::optional<Tensor>& types,
             const Context& context)
    : offsets(offsets_of_texts(ids, sizes.max_positions)),
      ids_(checked_column("ids", ids, offsets.back(), sizes.vocab_size, context)) {
  if (!types) return;
  check_same_sequences("token_types", types->lod(), "ids", ids.lod());
  types_ = checked_column("token_types", *types, offsets.back(), std::max<std::int64_t>(sizes.token_types, 1),
                          context);
}

TokenBatch Batch::tokens(std::int64_t first, std::int64_t last) const {
  std::vector<std::int64_t> lengths;
  for (std::int64_t text = first; text < last; ++text) lengths.push_back(offsets[text + 1] - offsets[text]);
  TokenBatch tokens{*Lod::from_lengths({lengths}), {}, {}};
  for (std::int64_t row = offsets[first]; row < offsets[last]; ++row) {
    tokens.ids.push_back(HostColumn(ids_)[row]);
    tokens.types.push_back(types_ ? HostColumn(*types_)[row] : 0);
  }
  return tokens;
}

}  // namespace raglan::models
