// Puts a backbone, its pooling and its head together, and runs a batch through them in chunks of whole texts.
#include <raglan/encoder.h>
#include <raglan/ops/sigmoid.h>
#include <raglan/ops/slice.h>
#include <raglan/ops/softmax.h>

#include <algorithm>

#include "models/batch.h"
#include "models/pooling.h"
#include "runtime/core/block_cache.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/lod_levels.h"

namespace raglan {
namespace {

using models::ModelFolder;
using models::TokenBatch;

const models::Architecture& architecture_of(const ModelFolder& folder,
                                            std::initializer_list<Architecture> linked) {
  std::map<std::string_view, const models::Architecture*> by_type;
  for (const Architecture architecture : linked) {
    if (architecture == nullptr) refuse(StatusCode::invalid_argument, "an architecture is null");
    for (const std::string_view type : architecture().model_types) by_type[type] = &architecture();
  }
  const auto for_static = by_type.extract(models::static_model_type);
  if (!folder.is_static) return *folder.config.chosen("model_type", by_type);
  if (for_static.empty()) folder.modules.refuse_unimplemented("0/type");
  return *for_static.mapped();
}

std::vector<std::string> label_names(const ModelFolder& folder) {
  if (folder.head.task == EncoderTask::question_answering) return {"start", "end"};
  std::vector<std::string> names;
  names.reserve(folder.head.labels);
  for (std::int64_t label = 0; label < folder.head.labels; ++label) {
    names.push_back(folder.config.is_set("id2label") ? folder.config.text(format("id2label/{}", label))
                                                     : format("LABEL_{}", label));
  }
  return names;
}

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
  Model(const ModelFolder& folder, const models::Architecture& architecture, Precision precision,
        const Context& context)
      : pooling(folder, context),
        task(folder.head.task),
        problem_type(folder.config.text("problem_type", "")),
        precision(precision),
        device(context.device()),
        block_cache(std::make_shared<BlockCache>(context.allocator())) {
    const models::Checkpoint checkpoint(folder.root, folder.subfolder, context);
    const models::ModelSource source{folder, folder.config, checkpoint, precision};
    backbone = architecture.load(source);
    if (task != EncoderTask::embedding) head = backbone->load_head(source);
    sizes = backbone->sizes();
    output_size = pooling.output_size(sizes.hidden_size);
    max_tokens = folder.max_tokens(sizes.max_positions);
    labels = label_names(folder);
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

  /// `network` gives `width` numbers for each text of a chunk, or if `by_token` for each token.
  [[nodiscard]] Tensor run(const Tensor& ids, const EncodeOptions& options, std::int64_t width, bool by_token,
                           const Context& context,
                           const std::function<Tensor(const TokenBatch&, const Context&)>& network) const {
    if (context.device() != device) {
      refuse(StatusCode::invalid_argument, "it was loaded on device {}, but the call runs on {}", device,
             context.device());
    }
    const models::Batch batch(sizes, ids, options.token_types, context);
    const std::span<const std::int64_t> offsets = batch.offsets;
    const std::int64_t texts = ids.lod().sequences();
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
      const Tensor result = network(batch.tokens(first, last), own);
      const std::int64_t start = by_token ? offsets[first] : first;
      slice(out, 0, {.start = start, .end = start + result.shape()[0]}, context)
          ->copy_from(result, context)
          .throw_if_error();
    }
    return *out.with_lod(by_token ? ids.lod() : outer_levels(ids.lod(), ids.lod().depth() - 1));
  }

  [[nodiscard]] Tensor run_head(const Tensor& ids, const EncodeOptions& options, bool applies_activation,
                                const Context& context) const {
    if (!head) {
      refuse(StatusCode::unsupported,
             "this model has no sequence-classification head, so it gives only vectors");
    }
    const std::optional<PoolType> pooled_by = head->pooling();
    return run(ids, options, std::ssize(labels), !pooled_by, context,
               [&](const TokenBatch& tokens, const Context& own) {
                 return (*head)(tokens, backbone->states(tokens, pooled_by, own), applies_activation, own);
               });
  }

  models::Pooling pooling;
  std::unique_ptr<const models::Backbone> backbone;
  std::optional<models::Head> head;
  models::Backbone::Sizes sizes;
  std::int64_t output_size, max_tokens;
  EncoderTask task;
  std::string problem_type;
  std::vector<std::string> labels;
  Precision precision;
  Device device;
  std::shared_ptr<BlockCache> block_cache;
};

Result<Encoder> Encoder::load_one_of(std::initializer_list<Architecture> architectures,
                                     const std::filesystem::path& folder, const EncoderLoadOptions& options,
                                     const Context& context) noexcept {
  return guarded(folder.native(), [&] {
    const ModelFolder files(folder);
    return Encoder(std::make_shared<const Model>(files, architecture_of(files, architectures),
                                                 options.precision, context));
  });
}

Result<Tensor> Encoder::encode_ids(const Tensor& ids, const EncodeOptions& options,
                                   const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    if (options.prompt_tokens < 0) {
      refuse(StatusCode::invalid_argument, "prompt_tokens is {}, expected 0 or more", options.prompt_tokens);
    }
    const std::int64_t prompt_tokens = std::min(options.prompt_tokens, max_positions());
    const models::Pooling& pooling = model_->pooling;
    return model_->run(
        ids, options, output_size(), false, context, [&](const TokenBatch& tokens, const Context& own) {
          return pooling(tokens, model_->backbone->states(tokens, pooling.only_type(prompt_tokens), own),
                         prompt_tokens, own);
        });
  });
}

Result<Tensor> Encoder::token_states(const Tensor& ids, const EncodeOptions& options,
                                     const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    return model_->run(ids, options, hidden_size(), true, context,
                       [&](const TokenBatch& tokens, const Context& own) {
                         return model_->backbone->states(tokens, std::nullopt, own);
                       });
  });
}

Result<Tensor> Encoder::score_ids(const Tensor& ids, const EncodeOptions& options,
                                  const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    if (task() == EncoderTask::token_classification || task() == EncoderTask::question_answering) {
      refuse(StatusCode::unsupported, "this model's head scores tokens, not texts; call {}",
             task() == EncoderTask::question_answering ? "answer" : "find_entities");
    }
    return model_->run_head(ids, options, true, context);
  });
}

Result<Tensor> Encoder::logits_of_ids(const Tensor& ids, const EncodeOptions& options,
                                      const Context& context) const noexcept {
  return guarded("Encoder", [&] { return model_->run_head(ids, options, false, context); });
}

Result<Tensor> Encoder::classify_ids(const Tensor& ids, const EncodeOptions& options,
                                     const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    if (task() == EncoderTask::question_answering) {
      refuse(StatusCode::unsupported, "this model's head has no labels; call answer");
    }
    Tensor logits = model_->run_head(ids, options, false, context);
    const std::string_view problem =
        task() == EncoderTask::sequence_classification ? std::string_view(model_->problem_type) : "";
    if (problem == "regression") return logits;
    const bool is_independent = problem == "multi_label_classification" || num_labels() == 1;
    return is_independent ? *sigmoid(logits, context) : *softmax(logits, {}, context);
  });
}

EncoderTask Encoder::task() const noexcept { return model_->task; }
std::span<const std::string> Encoder::labels() const noexcept { return model_->labels; }
std::int64_t Encoder::hidden_size() const noexcept { return model_->sizes.hidden_size; }
std::int64_t Encoder::output_size() const noexcept { return model_->output_size; }
std::int64_t Encoder::num_labels() const noexcept { return std::ssize(model_->labels); }
std::int64_t Encoder::num_token_types() const noexcept { return model_->sizes.token_types; }
std::int64_t Encoder::max_tokens() const noexcept { return model_->max_tokens; }
std::int64_t Encoder::max_positions() const noexcept { return model_->sizes.max_positions; }
Precision Encoder::precision() const noexcept { return model_->precision; }
Device Encoder::device() const noexcept { return model_->device; }

}  // namespace raglan
