// A zip archive of .npy files.
#ifdef RAGLAN_HAS_ZIP
#include <zip.h>
#endif

#include <algorithm>

#include "io/formats/formats.h"

namespace raglan::io {

#ifdef RAGLAN_HAS_ZIP
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(Bytes bytes) {
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> cleanup(&error, zip_error_fini);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  Archive archive(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr,
                  zip_discard);
  if (archive == nullptr) {
    zip_source_free(source);
    refuse_file("the zip archive is cut short or corrupt: {}", zip_error_strerror(&error));
  }
  return archive;
}

/// One file of the archive, unpacked as it is read.
class Member {
 public:
  Member(zip_t* archive, const zip_stat_t& facts)
      : file_(zip_fopen_index(archive, facts.index, 0), zip_fclose) {
    if (file_ == nullptr) refuse_file("it cannot be unpacked: {}", zip_strerror(archive));
  }

  void fill(std::span<std::byte> memory) {
    if (const std::uint64_t count = take(memory); count < memory.size()) {
      refuse_file("it is cut short: it holds less than the archive says");
    }
  }

  void skip(std::uint64_t count) {
    std::vector<std::byte> chunk(std::min<std::uint64_t>(count, 1 << 16));
    for (std::uint64_t part = 0; count > 0; count -= part) {
      part = std::min<std::uint64_t>(count, chunk.size());
      fill(std::span(chunk).first(part));
    }
  }

  /// Reading past the end is what makes libzip compare the checksum.
  void expect_end() {
    std::byte extra{};
    if (take({&extra, 1}) > 0) refuse_file("it is corrupt: it holds more than the archive says");
  }

 private:
  std::uint64_t take(std::span<std::byte> memory) {
    std::uint64_t done = 0;
    for (zip_int64_t count = 1; count > 0 && done < memory.size(); done += count) {
      count = zip_fread(file_.get(), memory.data() + done,
                        std::min<std::uint64_t>(memory.size() - done, 1 << 30));
      if (count < 0) refuse_file("it is corrupt: {}", zip_file_strerror(file_.get()));
    }
    return done;
  }

  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

void check_packing(const zip_stat_t& facts) {
  constexpr std::uint64_t best_deflate_ratio = 1032;
  if (facts.comp_method != ZIP_CM_STORE && facts.comp_method != ZIP_CM_DEFLATE) {
    refuse(StatusCode::unsupported, "it is packed by zip method {}, expected stored or deflated",
           facts.comp_method);
  }
  if (facts.size > facts.comp_size * (facts.comp_method == ZIP_CM_STORE ? 1 : best_deflate_ratio)) {
    refuse_file("it is corrupt: {} packed bytes cannot hold {}", facts.comp_size, facts.size);
  }
}

Tensor read_member(zip_t* archive, const zip_stat_t& facts, const Context& context) {
  check_packing(facts);
  Member member(archive, facts);
  std::vector<std::byte> start(std::min<std::uint64_t>(facts.size, most_npy_header_bytes + 12));
  member.fill(start);
  Cursor cursor(start);
  const StoredTensor stored = read_npy_header(cursor);
  const Bytes first_data = cursor.rest();
  if (const std::uint64_t held = facts.size - start.size() + first_data.size(); held != stored.bytes()) {
    refuse_file("it is corrupt: {} {} needs {} bytes, but it has {}", stored.spec.dtype, stored.spec.shape,
                stored.bytes(), held);
  }
  // Only unpacking can prove a size that is far beyond the file's, so that comes before allocating it.
  if (facts.size > 8 * facts.comp_size) Member(archive, facts).skip(facts.size);
  return stored.read(
      [&](std::span<std::byte> memory) {
        member.fill({std::ranges::copy(first_data, memory.begin()).out, memory.end()});
        member.expect_end();
      },
      context);
}

std::vector<zip_stat_t> list_members(zip_t* archive, std::uint64_t archive_bytes) {
  std::vector<zip_stat_t> members;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t facts;
    if (zip_stat_index(archive, index, 0, &facts) != 0) {
      refuse_file("the zip archive is corrupt: {}", zip_strerror(archive));
    }
    const std::string_view name = facts.name;
    if (name.ends_with(".pkl")) {
      refuse(StatusCode::unsupported,
             "it holds a pickle, as torch.save writes, which is never read; save it as safetensors");
    }
    // Members that share their bytes would multiply them.
    if (facts.comp_size > archive_bytes) {
      refuse_file("the zip archive is corrupt: its members are larger than it is");
    }
    archive_bytes -= facts.comp_size;
    // Desktop archivers add folders and files of their own.
    if (!name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store")) {
      members.push_back(facts);
    }
  }
  return members;
}

}  // namespace

Contents read_npz(const Source& source, const Context& context) {
  const Archive archive = open_archive(source.bytes);
  Contents contents{Format::npz};
  for (const zip_stat_t& facts : list_members(archive.get(), source.bytes.size())) {
    std::string_view name = facts.name;
    if (name.ends_with(".npy")) name.remove_suffix(4);
    const bool is_wanted = source.wanted.value_or(name) == name;
    contents.names.emplace_back(name);
    contents.tensors.push_back(
        is_wanted ? within(in_quotes(name), [&] { return read_member(archive.get(), facts, context); })
                  : Tensor());
  }
  return contents;
}

#else

Contents read_npz(const Source& /*source*/, const Context& /*context*/) {
  refuse(StatusCode::unsupported, "it is an .npz file, and this build has no libzip");
}

#endif

}  // namespace raglan::io
