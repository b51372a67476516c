#include <raglan/io.h>

#include <algorithm>

#include "io/formats/formats.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::io {

std::string_view name_of(Format format) noexcept {
  switch (format) {
    case Format::npy: return "npy";
    case Format::npz: return "npz";
    case Format::safetensors: return "safetensors";
    case Format::paddle: return "paddle";
    case Format::mxnet: return "mxnet";
  }
  return "unknown";
}

Tensor tensor_named(const Contents& contents, std::string_view name) {
  const auto found = std::ranges::find(contents.names, name);
  if (found != contents.names.end()) return contents.tensors.at(found - contents.names.begin());
  std::vector<std::string_view> names;
  const NamedTensors all = contents.by_name();
  for (const auto& [known, tensor] : all) {
    if (known == name) return tensor;
    names.emplace_back(known);
  }
  const std::string advice = did_you_mean(name, names);
  refuse(StatusCode::invalid_argument, "it has no tensor {}{}", in_quotes(name),
         advice.empty() ? "; it has " + listed(names) : advice);
}

Result<Tensor> Contents::only() const noexcept {
  return guarded("Contents::only", [&] {
    if (tensors.size() != 1) {
      refuse(StatusCode::invalid_argument, "there are {} tensors, expected 1", tensors.size());
    }
    return tensors[0];
  });
}

Result<Tensor> Contents::find(std::string_view name) const noexcept {
  return guarded("Contents::find", [&] { return tensor_named(*this, name); });
}

NamedTensors Contents::by_name() const {
  NamedTensors all;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    all.emplace(i < names.size() ? names[i] : std::to_string(i), tensors[i]);
  }
  return all;
}

}  // namespace raglan::io
