// A safetensors file: the length of a JSON header, the header, and the tensors' bytes with no gaps.
// docs/files.md describes how LoDs are stored, and later versions must still read that form.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/formats/formats.h"
#include "io/support/atomic_file.h"
#include "io/support/json_document.h"
#include "io/support/json_text.h"
#include "runtime/core/lod_levels.h"

namespace raglan::io {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t max_header_bytes = 100'000'000;  // The format's own limit.
constexpr const char* metadata_key = "__metadata__";
constexpr std::string_view own_prefix = "raglan.";
constexpr const char* version_key = "raglan.version";
constexpr std::string_view lod_prefix = "raglan.lod.";
constexpr std::string_view lod_version = "1";

constexpr auto dtype_codes = std::to_array<DTypeCode<std::string_view>>({{"F32", DType::float32},
                                                                         {"F64", DType::float64},
                                                                         {"F16", DType::float16},
                                                                         {"BF16", DType::bfloat16},
                                                                         {"I8", DType::int8},
                                                                         {"U8", DType::uint8},
                                                                         {"I32", DType::int32},
                                                                         {"I64", DType::int64},
                                                                         {"BOOL", DType::boolean},
                                                                         {"I16", DType::int16},
                                                                         {"U16", DType::uint16},
                                                                         {"U32", DType::uint32},
                                                                         {"U64", DType::uint64}});

JsonDocument parse(std::string_view text, std::string_view what) {
  return {what, StatusCode::invalid_file, text, 8};
}

/// Used to detect repeated keys, since the parser silently keeps only the last.
std::size_t count_top_level_keys(std::string_view json) {
  std::size_t keys = 0;
  int depth = 0;
  for_each_outside_strings(json, [&](std::size_t i) {
    depth += json[i] == '{' ? 1 : json[i] == '}' ? -1 : 0;
    keys += depth == 1 && json[i] == ':' ? 1 : 0;
  });
  return keys;
}

std::vector<std::int64_t> counts_in(const Json& json, std::string_view what) {
  const auto is_count = [](const Json& item) {
    return item.is_number_unsigned() && item.get<std::int64_t>() >= 0;
  };
  if (!json.is_array() || !std::ranges::all_of(json, is_count)) {
    refuse_file("{} is not a list of whole numbers below 2^63", what);
  }
  return json.get<std::vector<std::int64_t>>();
}

struct Entry {
  std::string name;
  StoredTensor stored;
  std::uint64_t begin;
};

Entry read_entry(const std::string& name, const Json& json) {
  if (!json.contains("dtype") || !json["dtype"].is_string() || !json.contains("shape") ||
      !json.contains("data_offsets")) {
    refuse_file("it lacks a dtype, a shape or data_offsets");
  }
  const auto& code = json["dtype"].get_ref<const std::string&>();
  const auto dtype = dtype_coded(dtype_codes, code);
  if (!dtype) refuse(StatusCode::unsupported, "the dtype {} is not supported", in_quotes(code));
  const StoredTensor stored(*dtype, counts_in(json["shape"], "its shape"));
  const std::vector<std::int64_t> offsets = counts_in(json["data_offsets"], "data_offsets");
  if (offsets.size() != 2 || std::cmp_not_equal(offsets[1] - offsets[0], stored.bytes())) {
    refuse_file("{} {} needs {} bytes, but data_offsets is {}", *dtype, stored.spec.shape, stored.bytes(),
                offsets);
  }
  return {name, stored, static_cast<std::uint64_t>(offsets[0])};
}

/// Checks that the entries cover the data with no gaps or overlaps. Otherwise many small entries could each
/// claim the whole file.
void check_data_is_covered(std::vector<Entry> entries, std::uint64_t data_bytes) {
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.stored.bytes()); });
  std::uint64_t end = 0;
  for (const Entry& entry : entries) {
    if (entry.begin != end) {
      refuse_file("it is corrupt: {} starts at byte {} of the data, expected {}", in_quotes(entry.name),
                  entry.begin, end);
    }
    end += entry.stored.bytes();
  }
  if (end != data_bytes) {
    refuse_file("it is cut short or corrupt: its tensors need {} bytes, but it has {}", end, data_bytes);
  }
}

/// `cursor` is at the start of the data.
Tensor tensor_at(const Entry& entry, Cursor cursor, const Source& source, const Context& context) {
  const TensorSpec& spec = entry.stored.spec;
  cursor.skip(entry.begin, "the data before the tensor");
  // Some tensors must be copied even from a mapping: early writers did not align the data, and bools must be
  // normalised to 0 or 1.
  const bool aligned = cursor.position() % size_of(spec.dtype) == 0;
  if (!source.mapping() || !aligned || spec.dtype == DType::boolean) {
    return entry.stored.read(cursor, context);
  }
  cursor.require(entry.stored.bytes(), "the data");
  std::byte* const first = source.mapping().get() + cursor.position();
  return Tensor::view(first, spec.dtype, spec.shape, {.owner = source.mapping()}).value();
}

Metadata read_metadata(const Json& header) {
  if (!header.contains(metadata_key) || header[metadata_key].is_null()) return {};
  const Json& json = header[metadata_key];
  if (!json.is_object() || !std::ranges::all_of(json, &Json::is_string)) {
    refuse_file("its metadata is not an object of strings");
  }
  return json.get<Metadata>();
}

Lod parse_lod(const std::string& text) {
  const JsonDocument json = parse(text, "its LoD");
  if (!json->is_array()) refuse_file("its LoD is not a list of levels");
  std::vector<std::vector<std::int64_t>> levels;
  for (const Json& level : *json) levels.push_back(counts_in(level, "a level of its LoD"));
  return Lod::from_offsets(levels).value();
}

/// Moves each LoD from the metadata to its tensor. A LoD whose tensor another tool has removed is dropped.
void take_lods_from_metadata(Contents& contents) {
  Metadata& metadata = contents.metadata;
  if (metadata.contains(version_key) && metadata[version_key] != lod_version) {
    refuse(StatusCode::unsupported, "its {} is {}, but this version of Raglan reads only {}", version_key,
           in_quotes(metadata[version_key]), lod_version);
  }
  for (std::size_t i = 0; i < contents.names.size(); ++i) {
    const auto lod = metadata.find(std::string(lod_prefix) + contents.names[i]);
    if (lod == metadata.end()) continue;
    contents.tensors[i] = within(in_quotes(contents.names[i]), [&] {
      return contents.tensors[i].with_lod(parse_lod(lod->second)).value();
    });
  }
  std::erase_if(metadata, [](const auto& item) { return item.first.starts_with(own_prefix); });
}

std::string list_text(IntList numbers) {
  return '[' + joined(numbers, ",", [](std::int64_t number) { return std::to_string(number); }) + ']';
}

/// The members of a JSON object. The values are already JSON text.
using Members = std::map<std::string, std::string>;

std::string object_text(const Members& members) {
  return '{' +
         joined(members, ",",
                [](const auto& member) { return json_string(member.first) + ':' + member.second; }) +
         '}';
}

std::string lod_text(const Lod& lod) {
  return '[' + joined(LodLevels::of(lod), ",", [](const auto& level) { return list_text(level->offsets); }) +
         ']';
}

using Ordered = std::vector<std::pair<std::string, Tensor>>;

std::string header_for(const Ordered& tensors, const Metadata& metadata) {
  Members header;
  Members stored_metadata;
  for (const auto& [key, value] : metadata) {
    if (key.starts_with(own_prefix)) {
      refuse(StatusCode::invalid_argument, "the metadata key {} is reserved", in_quotes(key));
    }
    stored_metadata[key] = json_string(value);
  }
  std::int64_t end = 0;
  for (const auto& [name, tensor] : tensors) {
    if (name == metadata_key) {
      refuse(StatusCode::invalid_argument, "the name {} is reserved", in_quotes(name));
    }
    const std::int64_t begin = std::exchange(end, end + tensor.elements() * size_of(tensor.dtype()));
    header[name] =
        format(R"({"data_offsets":{},"dtype":"{}","shape":{}})", list_text({begin, end}),
               std::ranges::find(dtype_codes, tensor.dtype(), &DTypeCode<std::string_view>::dtype)->code,
               list_text(tensor.shape()));
    if (tensor.lod().empty()) continue;
    stored_metadata[version_key] = json_string(std::string(lod_version));
    stored_metadata[std::string(lod_prefix) + name] = json_string(lod_text(tensor.lod()));
  }
  if (!stored_metadata.empty()) header[metadata_key] = object_text(stored_metadata);
  return object_text(header);
}

}  // namespace

Contents read_safetensors(const Source& source, const Context& context) {
  Cursor cursor(source);
  const auto length = cursor.number<std::uint64_t>("the header's length");
  cursor.require(length, "the header");
  if (length > max_header_bytes) {
    refuse_file("the header has {} bytes, but the limit is {}", length, max_header_bytes);
  }
  const std::string text = cursor.take(length, "the header");
  const JsonDocument document = parse(text, "the header");
  const Json& header = *document;
  if (!header.is_object()) refuse_file("the header is not a JSON object");

  if (count_top_level_keys(text) != header.size()) refuse_file("two tensors have the same name");

  std::vector<Entry> entries;
  std::vector<std::string> unread;
  for (const auto& item : header.items()) {
    if (item.key() == metadata_key) continue;
    if (source.wanted && *source.wanted != item.key()) {
      unread.push_back(item.key());
    } else {
      entries.push_back(within(in_quotes(item.key()), [&] { return read_entry(item.key(), item.value()); }));
    }
  }
  if (unread.empty()) check_data_is_covered(entries, cursor.left());

  Contents contents{.format = Format::safetensors, .metadata = read_metadata(header)};
  for (const Entry& entry : entries) {
    contents.names.push_back(entry.name);
    contents.tensors.push_back(tensor_at(entry, cursor, source, context));
  }
  take_lods_from_metadata(contents);
  contents.names.insert(contents.names.end(), unread.begin(), unread.end());
  contents.tensors.resize(contents.names.size());
  return contents;
}

Status write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                         const Metadata& metadata, const Context& context) noexcept {
  return guarded(path.native(), [&] {
    // With the widest elements first, every tensor is aligned.
    Ordered ordered(tensors.begin(), tensors.end());
    std::ranges::sort(ordered, {}, [](const auto& item) {
      return std::pair(-size_of(item.second.dtype()), std::string_view(item.first));
    });
    std::string header = header_for(ordered, metadata);
    header.resize((header.size() + 7) / 8 * 8, ' ');
    const std::uint64_t length = header.size();
    if (length > max_header_bytes) {
      refuse(StatusCode::too_large,
             "the names, LoDs and metadata take {} bytes, but the format's limit is {}", length,
             max_header_bytes);
    }

    AtomicFile file(path);
    file.append(std::as_bytes(std::span(&length, 1)));
    file.append(header);
    for (const auto& [name, tensor] : ordered) file.append(tensor, context);
    file.commit();
  });
}

}  // namespace raglan::io
