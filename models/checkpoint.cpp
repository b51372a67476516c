#include "models/checkpoint.h"

#include <raglan/ops/cast.h>
#include <raglan/ops/concat.h>

#include "io/formats/formats.h"
#include "runtime/core/block_cache.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {

namespace {

io::Source open_weights(const std::filesystem::path& file) {
  if (exists(file)) return guarded("model.safetensors", [&] { return io::Source::open(file); }).value();
  for (const char* other : {"model.safetensors.index.json", "pytorch_model.bin"}) {
    if (!exists(file.parent_path() / other)) continue;
    refuse(StatusCode::unsupported,
           "its weights are in {}, which is not read; save them as one model.safetensors", other);
  }
  refuse(StatusCode::io_error, "it has no model.safetensors");
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& file, std::string_view default_prefix,
                       const Context& context)
    : file_(open_weights(file)),
      context_(context),
      for_packing_(*Context::make(
          {.thread_pool = context.thread_pool(),
           .allocator = std::make_shared<BlockCache>(ContextInternals::host_of(context).allocator())})) {
  for (std::string& name : contents_with("", context_).names) names_.insert(std::move(name));
  constexpr std::string_view embedding = "embeddings.word_embeddings.weight";
  std::vector<std::string_view> prefixes;
  for (const std::string_view name : names_) {
    if (name.ends_with(embedding)) prefixes.push_back(name.substr(0, name.size() - embedding.size()));
  }
  std::vector<std::string_view> chosen = prefixes;
  if (chosen.size() > 1) {
    std::erase_if(chosen,
                  [&](std::string_view prefix) { return !prefix.empty() && prefix != default_prefix; });
  }
  if (prefixes.size() > 1 && chosen.size() != 1) {
    refuse(StatusCode::unsupported, "model.safetensors holds several encoders, with the prefixes {}",
           listed(prefixes));
  }
  if (!chosen.empty()) prefix_ = chosen[0];
}

io::Contents Checkpoint::contents_with(std::string_view name, const Context& host) const {
  io::Source source = file_;
  source.wanted = name;
  return guarded("model.safetensors",
                 [&] {
                   if (io::format_of(source, ".safetensors") != io::Format::safetensors) {
                     io::refuse_file("it is in another format");
                   }
                   return io::read_with(io::read_safetensors, source, host);
                 })
      .value();
}

// Tensors are read one by one, so that only one at a time exists in both its stored and its final form.
Tensor Checkpoint::read(const std::string& name, const Shape& shape, const Context& host) const {
  if (!names_.contains(name)) {
    refuse(StatusCode::invalid_file, "model.safetensors has no {}", printable(name));
  }
  const Tensor stored = *io::tensor_named(contents_with(name, host), name).to_device(context_);
  if (!is_float(stored.dtype())) {
    refuse(StatusCode::unsupported, "{} has dtype {}, expected a float", printable(name), stored.dtype());
  }
  if (stored.shape() != shape) {
    refuse(StatusCode::invalid_file, "{} has shape {}, but config.json makes it {}", printable(name),
           stored.shape(), shape);
  }
  return stored.dtype() == DType::float32 ? stored : *cast(stored, DType::float32, context_);
}

Tensor Checkpoint::table(const std::string& name, std::int64_t rows, std::int64_t width) const {
  return read(name + ".weight", Shape({rows, width}), context_);
}

Norm Checkpoint::norm(const std::string& name, std::int64_t width) const {
  const bool is_old = names_.contains(name + ".gamma");
  return {read(name + (is_old ? ".gamma" : ".weight"), Shape({width}), context_),
          read(name + (is_old ? ".beta" : ".bias"), Shape({width}), context_)};
}

Linear Checkpoint::linear(const std::vector<std::string>& names, std::int64_t in, std::int64_t out,
                          Precision precision, Activation act) const {
  const auto joined = [&](const char* suffix, const Shape& shape) {
    TensorList parts;
    for (const std::string& name : names) parts.push_back(read(name + suffix, shape, for_packing_));
    return parts.size() == 1 ? parts[0]
                             : *concat(parts, {.axis = 0}, is_gpu(context_) ? context_ : for_packing_);
  };
  const Tensor weight = joined(".weight", Shape({out, in}));
  return *Linear::make(weight, WeightOrder::out_in,
                       {.bias = joined(".bias", Shape({out})), .act = act, .precision = precision}, context_);
}

}  // namespace raglan::models
