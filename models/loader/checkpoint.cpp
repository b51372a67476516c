#include "models/loader/checkpoint.h"

#include <set>

#include "io/formats/formats.h"
#include "io/support/json_file.h"
#include "runtime/core/block_cache.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {
namespace {

using io::path_in;
using std::filesystem::path;

constexpr const char* single_file = "model.safetensors";

std::set<std::string> file_names(const path& folder, const path& subfolder) {
  const auto has = [&](const char* name) { return exists(path_in(folder, path_in(subfolder, name))); };
  if (has(single_file)) return {single_file};
  const io::JsonFile index(folder, path_in(subfolder, "model.safetensors.index.json"));
  for (const char* pickled : {"pytorch_model.bin", "pytorch_model.bin.index.json"}) {
    if (index.exists() || !has(pickled)) continue;
    refuse(StatusCode::unsupported, "its weights are in {}, which is not read; save them as safetensors",
           printable(path_in(subfolder, pickled).native()));
  }
  if (!index.exists()) {
    refuse(StatusCode::io_error, "it has no {}", printable(path_in(subfolder, single_file).native()));
  }
  std::set<std::string> names;
  for (const nlohmann::json& name : index.at("weight_map")) {
    if (!name.is_string() || path(name.get<std::string>()).has_parent_path()) {
      index.refuse_value("weight_map", "the name of a file in the same folder for each tensor");
    }
    names.insert(name.get<std::string>());
  }
  return names;
}

}  // namespace

Checkpoint::Checkpoint(const path& folder, const path& subfolder, const Context& context)
    : context_(context),
      reusing_host_(*Context::make(
          {.thread_pool = context.thread_pool(),
           .allocator = std::make_shared<BlockCache>(ContextInternals::host_of(context).allocator())})) {
  for (const std::string& name : file_names(folder, subfolder)) {
    const std::string shown = printable(path_in(subfolder, name).native());
    files_.push_back({shown, guarded(shown, [&] {
                               return io::Source::open(path_in(folder, path_in(subfolder, name)));
                             }).value()});
    for (const std::string& tensor : files_.back().contents_with("", context).names) {
      if (file_of_.emplace(tensor, files_.size() - 1).second) continue;
      refuse(StatusCode::invalid_file, "two of its shards have {}", printable(tensor));
    }
  }
  description_ = files_.size() == 1 ? files_[0].name : "its set of shards";
}

const Context& Checkpoint::for_temporaries() const { return is_gpu(context_) ? context_ : reusing_host_; }

std::string Checkpoint::prefix_of(std::string_view table, std::string_view usual_prefix) const {
  std::vector<std::string_view> prefixes;
  for (const auto& [name, file] : file_of_) {
    if (name.ends_with(table)) prefixes.emplace_back(name.data(), name.size() - table.size());
  }
  std::vector<std::string_view> chosen = prefixes;
  if (chosen.size() > 1) {
    std::erase_if(chosen, [&](std::string_view prefix) { return !prefix.empty() && prefix != usual_prefix; });
  }
  if (prefixes.size() > 1 && chosen.size() != 1) {
    refuse(StatusCode::unsupported, "{} holds several encoders, with the prefixes {}", description_,
           listed(prefixes));
  }
  return std::string(chosen.empty() ? "" : chosen[0]);
}

io::Contents Checkpoint::File::contents_with(std::string_view wanted, const Context& host) const {
  io::Source part = source;
  part.wanted = wanted;
  const auto read = [&] {
    if (io::format_of(part, ".safetensors") != io::Format::safetensors) {
      io::refuse_file("it is in another format");
    }
    return io::read_with(io::read_safetensors, part, host);
  };
  return guarded(name, read).value();
}

Tensor Checkpoint::read(const std::string& name, bool is_temporary) const {
  if (!has(name)) refuse(StatusCode::invalid_file, "{} has no {}", description_, printable(name));
  const io::Contents contents =
      files_[file_of_.at(name)].contents_with(name, is_temporary ? reusing_host_ : context_);
  Tensor stored = *io::tensor_named(contents, name).to_device(context_);
  if (!is_float(stored.dtype())) {
    refuse(StatusCode::unsupported, "{} has dtype {}, expected a float", printable(name), stored.dtype());
  }
  return stored;
}

}  // namespace raglan::models
