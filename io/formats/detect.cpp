// Detects a file's format. This names no reader, so a program that reads one format links only that one.
#include <algorithm>

#include "io/formats/formats.h"
#include "runtime/core/context_internals.h"

namespace raglan::io {
namespace {

using namespace std::string_view_literals;

std::optional<Format> format_by_content(std::string_view start) {
  if (start.starts_with(npy_magic)) return Format::npy;
  // A safetensors file starts with an 8-byte length, which could equal another format's magic number.
  if (start.size() > 8 && start.substr(4, 5) == "\0\0\0\0{"sv) return Format::safetensors;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Format::npz;
  if (start.starts_with("\x12\1\0\0\0\0\0\0"sv)) return Format::mxnet;
  // Paddle has no magic number. Its files start with a small version and a small number of LoD levels.
  if (start.size() >= 12 && start.substr(1, 3) == "\0\0\0"sv && start.substr(5, 7) == "\0\0\0\0\0\0\0"sv) {
    return Format::paddle;
  }
  if (start.starts_with("\0\0\0\0"sv)) return Format::paddle;
  return std::nullopt;
}

[[noreturn]] void refuse_pickle() {
  refuse(StatusCode::unsupported,
         "it is a Python pickle, which is never read; save it as .npz or safetensors");
}

/// Gives a specific error for the files that people often mistake for a tensor file.
void refuse_lookalikes(std::string_view start) {
  if (start.empty()) refuse_file("it is empty");
  const bool is_binary_pickle = start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  const auto starts_with = [&](std::string_view prefix) { return start.starts_with(prefix); };
  if (is_binary_pickle ||
      std::ranges::any_of(std::array{"(dp"sv, "(lp"sv, "}q"sv, "]q"sv, "cnumpy"sv}, starts_with)) {
    refuse_pickle();
  }
  if (start.starts_with("version https://git-lfs")) {
    refuse_file("it is a Git LFS pointer; fetch the file with `git lfs pull`");
  }
  if (start.starts_with("\x1f\x8b")) refuse_file("it is compressed with gzip; unpack it first");
}

}  // namespace

bool is_tensor_file(const Source& source) { return format_by_content(source.bytes_from(0, 32)).has_value(); }

Format format_of(const Source& source, const std::filesystem::path& extension) {
  const std::string start = source.bytes_from(0, 32);
  // No format starts with this many zeros: even a Paddle file has a non-zero description size by then.
  if (start.starts_with(std::string(32, '\0'))) {
    refuse_file("it is corrupt: it starts with only zeros, as an interrupted download may");
  }
  if (const auto format = format_by_content(start)) return *format;
  refuse_lookalikes(start);
  if (extension == ".pkl" || extension == ".pickle" || extension == ".pdparams") refuse_pickle();
  // The file is damaged, and the reader for its extension can say what is wrong with it.
  if (extension == ".npy") return Format::npy;
  if (extension == ".npz") return Format::npz;
  if (extension == ".safetensors") return Format::safetensors;
  refuse_file(
      "it starts with {}, so it is corrupt or in no known format: .npy, .npz, safetensors, Paddle or MXNet",
      in_quotes(start.substr(0, 12)));
}

Contents read_with(Reader reader, const Source& source, const Context& context) {
  Contents contents;
  try {
    contents = reader(source, ContextInternals::host_of(context));
  } catch (const Error&) {
    source.check_unchanged();  // A file that is being written also looks corrupt.
    throw;
  }
  source.check_unchanged();
  std::vector<std::string_view> names(contents.names.begin(), contents.names.end());
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    refuse_file("two tensors have the name {}", in_quotes(*twice));
  }
  return contents;
}

}  // namespace raglan::io
