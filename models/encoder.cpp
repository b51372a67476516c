// Checks a batch, and runs it through the network in chunks of whole texts.
#include <raglan/encoder.h>
#include <raglan/ops/slice.h>

#include <algorithm>

#include "models/bert.h"
#include "runtime/core/block_cache.h"
#include "runtime/core/columns.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"
#include "runtime/core/sequence_checks.h"

namespace raglan {
namespace {

using models::Bert;
using models::Settings;

/// A checked column of integers on the host.
class Column {
 public:
  Column(const char* name, const Tensor& given, std::int64_t rows, std::int64_t limit, const Context& context)
      : tensor_(*given.to_host(context)) {
    if (given.dtype() != DType::int32 && given.dtype() != DType::int64) {
      refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected int32 or int64", name, given.dtype());
    }
    if (given.shape() != Shape({rows}) && given.shape() != Shape({rows, 1})) {
      refuse(StatusCode::invalid_shape, "{} has shape {}, expected a column of {}", name, given.shape(),
             rows);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      if (at(row) < 0 || at(row) >= limit) {
        refuse(StatusCode::out_of_range, "{}[{}] is {}, expected 0 to {}", name, row, at(row), limit - 1);
      }
    }
  }

  [[nodiscard]] std::int64_t at(std::int64_t row) const { return HostColumn(tensor_)[row]; }

 private:
  Tensor tensor_;
};

std::span<const std::int64_t> offsets_of_texts(const Tensor& ids, const Settings& settings) {
  if (ids.lod().empty()) {
    refuse(StatusCode::invalid_lod, "ids has no LoD, expected one that cuts its rows into texts");
  }
  const std::span<const std::int64_t> offsets = last_level(ids.lod()).offsets;
  const std::int64_t room = settings.positions - settings.first_position();
  for (std::size_t text = 0; text + 1 < offsets.size(); ++text) {
    if (const std::int64_t length = offsets[text + 1] - offsets[text]; length > room) {
      refuse(StatusCode::too_large, "text {} has {} tokens, but the model has positions for {}", text, length,
             room);
    }
  }
  return offsets;
}

class Batch {
 public:
  Batch(const Settings& settings, const Tensor& ids, const EncodeOptions& options, const Context& context)
      : offsets(offsets_of_texts(ids, settings)),
        settings_(settings),
        ids_("ids", ids, offsets.back(), settings.words, context) {
    if (options.token_types) {
      check_same_sequences("token_types", options.token_types->lod(), "ids", ids.lod());
      types_.emplace("token_types", *options.token_types, offsets.back(),
                     std::max<std::int64_t>(settings.token_types, 1), context);
    }
  }

  /// The tokens of texts `first..last-1`.
  [[nodiscard]] models::Tokens tokens(std::int64_t first, std::int64_t last, const Context& context) const {
    std::vector<std::int64_t> lengths;
    std::array<std::vector<std::int64_t>, 3> columns;
    auto& [ids, positions, types] = columns;
    for (std::int64_t text = first; text < last; ++text) {
      lengths.push_back(offsets[text + 1] - offsets[text]);
      for (std::int64_t row = offsets[text], next = settings_.first_position(); row < offsets[text + 1];
           ++row) {
        ids.push_back(ids_.at(row));
        positions.push_back(ids.back() == settings_.padding_id ? ids.back() : next++);
        types.push_back(types_ ? types_->at(row) : 0);
      }
    }
    const Lod lod = *Lod::from_lengths({lengths});
    const auto tensor = [&](std::span<const std::int64_t> column) {
      return *Tensor::from_values(column, {lod.rows(), 1}, context)->with_lod(lod);
    };
    return {tensor(ids), tensor(positions), tensor(types)};
  }

  const std::span<const std::int64_t> offsets;

 private:
  const Settings& settings_;
  Column ids_;
  std::optional<Column> types_;
};

/// On the CPU a chunk should be small enough to stay in cache, but each chunk is another pass over the
/// weights. A lower precision uses smaller chunks: its weights are cheaper to read again, and its faster
/// GEMMs make cache misses on the hidden states matter more.
std::int64_t max_tokens_in_chunk(const Context& context, Precision precision) {
  if (context.device().kind != DeviceKind::cpu) return 16384;
  const std::int64_t threads = std::clamp(context.threads(), 1, 16);
  return precision == Precision::float32 ? std::max<std::int64_t>(threads, 2) * 512 : threads * 192;
}

}  // namespace

struct Encoder::Model {
  Model(const std::filesystem::path& folder, Precision precision, const Context& context)
      : settings(Settings::read(folder)),
        bert(settings, {settings.weights, settings.family.weights_prefix, context}, precision),
        precision(precision),
        device(context.device()),
        block_cache(std::make_shared<BlockCache>(context.allocator())) {
    if (is_gpu(context)) gpu::wait(context);  // The first call may come in another stream.
  }

  /// Fresh memory costs a fault for each page, so the CPU allocates hidden states from a block cache. A GPU
  /// stream already caches its memory.
  [[nodiscard]] Context context_for_states(const Context& context) const {
    if (device.kind != DeviceKind::cpu) return context;
    const bool has_workspace = context.workspace() != context.allocator();
    return *Context::make({.thread_pool = context.thread_pool(),
                           .allocator = block_cache,
                           .workspace = has_workspace ? context.workspace() : nullptr});
  }

  [[nodiscard]] std::int64_t labels() const {
    if (settings.labels == 0) {
      refuse(StatusCode::unsupported,
             "this model has no sequence-classification head, so it gives only vectors");
    }
    return settings.labels;
  }

  [[nodiscard]] Tensor run(decltype(&Bert::vectors) network, std::int64_t width, const Tensor& ids,
                           const EncodeOptions& options, const Context& context) const {
    if (context.device() != device) {
      refuse(StatusCode::invalid_argument, "it was loaded on device {}, but the call runs on {}", device,
             context.device());
    }
    const Batch batch(settings, ids, options, context);
    const std::span<const std::int64_t> offsets = batch.offsets;
    const std::int64_t texts = ids.lod().sequences();
    const bool by_token = network == &Bert::token_states;
    const Tensor out = *Tensor::empty(DType::float32, {by_token ? offsets.back() : texts, width}, context);

    const Context own = context_for_states(context);
    const std::int64_t most = max_tokens_in_chunk(context, precision);
    for (std::int64_t first = 0, last = 0; first < texts; first = last) {
      if (options.between_chunks && first > 0) options.between_chunks().throw_if_error();
      // Chunks have about equal sizes, so that the last is not tiny.
      const std::int64_t left = offsets.back() - offsets[first];
      const std::int64_t goal = offsets[first] + left / (left / (most + 1) + 1);
      last = first + 1;
      while (last < texts && last - first < most && (offsets[last] < goal || left == 0)) ++last;
      const Tensor result = (bert.*network)(batch.tokens(first, last, own), own);
      const std::int64_t start = by_token ? offsets[first] : first;
      slice(out, 0, {.start = start, .end = start + result.shape()[0]}, context)
          ->copy_from(result, context)
          .throw_if_error();
    }
    return *out.with_lod(by_token ? ids.lod() : outer_levels(ids.lod(), ids.lod().depth() - 1));
  }

  Settings settings;
  Bert bert;
  Precision precision;
  Device device;
  std::shared_ptr<BlockCache> block_cache;
};

Result<Encoder> Encoder::load(const std::filesystem::path& folder, const Context& context) noexcept {
  return load(folder, {}, context);
}

Result<Encoder> Encoder::load(const std::filesystem::path& folder, const EncoderLoadOptions& options,
                              const Context& context) noexcept {
  return guarded(folder.native(),
                 [&] { return Encoder(std::make_shared<const Model>(folder, options.precision, context)); });
}

Result<Tensor> Encoder::encode_ids(const Tensor& ids, const EncodeOptions& options,
                                   const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return model_->run(&Bert::vectors, output_size(), ids, options, context); });
}

Result<Tensor> Encoder::token_states(const Tensor& ids, const EncodeOptions& options,
                                     const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return model_->run(&Bert::token_states, hidden_size(), ids, options, context); });
}

Result<Tensor> Encoder::score_ids(const Tensor& ids, const EncodeOptions& options,
                                  const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return model_->run(&Bert::scores, model_->labels(), ids, options, context); });
}

Result<Tensor> Encoder::logits_of_ids(const Tensor& ids, const EncodeOptions& options,
                                      const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return model_->run(&Bert::logits, model_->labels(), ids, options, context); });
}

std::int64_t Encoder::hidden_size() const noexcept { return model_->settings.hidden_size; }
std::int64_t Encoder::output_size() const noexcept {
  return hidden_size() * std::ssize(model_->settings.poolings);
}
std::int64_t Encoder::num_labels() const noexcept { return model_->settings.labels; }
std::int64_t Encoder::num_token_types() const noexcept { return model_->settings.token_types; }
std::int64_t Encoder::max_tokens() const noexcept { return model_->settings.max_tokens; }
std::int64_t Encoder::max_positions() const noexcept {
  return model_->settings.positions - model_->settings.first_position();
}
Precision Encoder::precision() const noexcept { return model_->precision; }
Device Encoder::device() const noexcept { return model_->device; }

}  // namespace raglan
