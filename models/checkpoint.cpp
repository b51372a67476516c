#include "models/checkpoint.h"

#include <raglan/io.h>
#include <raglan/ops/cast.h>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {

Checkpoint::Checkpoint(std::filesystem::path file, const Context& context)
    : file_(std::move(file)), context_(context) {
  if (!exists(file_)) {
    for (const char* other : {"model.safetensors.index.json", "pytorch_model.bin"}) {
      if (!exists(file_.parent_path() / other)) continue;
      refuse(StatusCode::unsupported,
             "its weights are in {}, which is not read; save them as one model.safetensors", other);
    }
    refuse(StatusCode::io_error, "it has no model.safetensors");
  }
  constexpr std::string_view landmark = "embeddings.word_embeddings.weight";
  for (const std::string& name : io::read(file_).value().names) {
    if (name.ends_with(landmark)) prefix_ = name.substr(0, name.size() - landmark.size());
    names_.insert(name);
  }
}

// Each tensor has a mapping of its own, so that only one at a time is in memory twice.
Tensor Checkpoint::read(const std::string& name, const Shape& shape) const {
  if (!names_.contains(name)) {
    refuse(StatusCode::invalid_file, "model.safetensors has no {}", printable(name));
  }
  const Tensor stored = *io::read_tensor(file_, name, context_);
  if (!is_float(stored.dtype())) {
    refuse(StatusCode::unsupported, "{} has dtype {}, expected a float", printable(name), stored.dtype());
  }
  if (stored.shape() != shape) {
    refuse(StatusCode::invalid_file, "{} has shape {}, but config.json makes it {}", printable(name),
           stored.shape(), shape);
  }
  return stored.dtype() == DType::float32 ? stored : *cast(stored, DType::float32, context_);
}

Tensor Checkpoint::copy(const std::string& name, const Shape& shape) const {
  return *read(name, shape).clone(context_);
}

Tensor Checkpoint::table(const std::string& name, std::int64_t rows, std::int64_t width) const {
  return copy(name + ".weight", Shape({rows, width}));
}

Norm Checkpoint::norm(const std::string& name, std::int64_t width) const {
  const bool is_old = names_.contains(name + ".gamma");
  return {copy(name + (is_old ? ".gamma" : ".weight"), Shape({width})),
          copy(name + (is_old ? ".beta" : ".bias"), Shape({width}))};
}

Linear Checkpoint::linear(const std::string& name, std::int64_t in, std::int64_t out, Activation act) const {
  const Tensor weight = read(name + ".weight", Shape({out, in}));
  return *Linear::make(weight, WeightOrder::out_in, {.bias = read(name + ".bias", Shape({out})), .act = act},
                       context_);
}

}  // namespace raglan::models
