// A zip archive of .npy files.
#include <algorithm>

#include "io/formats/formats.h"
#include "io/formats/zip.h"

namespace raglan::io {
namespace {

/// One file of the archive, unpacked as it is read.
class Member {
 public:
  Member(ZipArchive& archive, const ZipEntry& entry) : stream_(archive.open(entry)) {}

  void fill(std::span<std::byte> memory) {
    while (!memory.empty()) {
      const std::size_t count = stream_->read_some(memory);
      if (count == 0) refuse_file("it is cut short: it holds less than the archive says");
      memory = memory.subspan(count);
    }
  }

  void skip(std::uint64_t count) {
    std::vector<std::byte> chunk(std::min<std::uint64_t>(count, 1 << 16));
    for (std::uint64_t part = 0; count > 0; count -= part) {
      part = std::min<std::uint64_t>(count, chunk.size());
      fill(std::span(chunk).first(part));
    }
  }

  /// Reads past the end, which makes the zip library verify the checksum.
  void expect_end() {
    std::byte extra{};
    if (stream_->read_some({&extra, 1}) > 0) {
      refuse_file("it is corrupt: it holds more than the archive says");
    }
  }

 private:
  std::unique_ptr<ZipStream> stream_;
};

void check_packing(const ZipEntry& entry) {
  constexpr std::uint64_t best_deflate_ratio = 1032;
  if (entry.method != ZipEntry::stored && entry.method != ZipEntry::deflated) {
    refuse(StatusCode::unsupported, "it is packed by zip method {}, expected stored or deflated",
           entry.method);
  }
  if (entry.size > entry.packed_size * (entry.method == ZipEntry::stored ? 1 : best_deflate_ratio)) {
    refuse_file("it is corrupt: {} packed bytes cannot hold {}", entry.packed_size, entry.size);
  }
}

Tensor read_member(ZipArchive& archive, const ZipEntry& entry, const Context& context) {
  check_packing(entry);
  Member member(archive, entry);
  std::vector<std::byte> start(std::min<std::uint64_t>(entry.size, max_npy_header_bytes + 12));
  member.fill(start);
  const Source header(start);
  Cursor cursor(header);
  const StoredTensor stored = read_npy_header(cursor);
  if (const std::uint64_t held = entry.size - cursor.position(); held != stored.bytes()) {
    refuse_file("it is corrupt: {} {} needs {} bytes, but it has {}", stored.spec.dtype, stored.spec.shape,
                stored.bytes(), held);
  }
  // A claimed size far beyond the compressed size may be forged. Decompress once to verify it before
  // allocating that much memory.
  if (entry.size > 8 * entry.packed_size) Member(archive, entry).skip(entry.size);
  return stored.read(
      [&](std::span<std::byte> memory) {
        member.fill({std::ranges::copy(Bytes(start).last(cursor.left()), memory.begin()).out, memory.end()});
        member.expect_end();
      },
      context);
}

std::vector<ZipEntry> list_members(ZipArchive& archive, std::uint64_t archive_bytes) {
  std::vector<ZipEntry> members;
  for (ZipEntry& entry : archive.entries()) {
    const std::string_view name = entry.name;
    if (name.ends_with(".pkl")) {
      refuse(StatusCode::unsupported,
             "it holds a pickle, as torch.save writes, which is never read; save it as safetensors");
    }
    // Members with overlapping data could expand to far more than the archive holds, as in a zip bomb.
    if (entry.packed_size > archive_bytes) {
      refuse_file("the zip archive is corrupt: its members are larger than it is");
    }
    archive_bytes -= entry.packed_size;
    // Desktop archivers add folders and files of their own.
    if (!name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store")) {
      members.push_back(std::move(entry));
    }
  }
  return members;
}

}  // namespace

Contents read_npz(const Source& source, const Context& context) {
  const std::unique_ptr<ZipArchive> archive = open_zip(source);
  Contents contents{Format::npz};
  for (const ZipEntry& entry : list_members(*archive, source.size())) {
    std::string_view name = entry.name;
    if (name.ends_with(".npy")) name.remove_suffix(4);
    const bool is_wanted = source.wanted.value_or(name) == name;
    contents.names.emplace_back(name);
    contents.tensors.push_back(
        is_wanted ? within(in_quotes(name), [&] { return read_member(*archive, entry, context); })
                  : Tensor());
  }
  return contents;
}

}  // namespace raglan::io
