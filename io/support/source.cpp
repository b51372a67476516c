#include "io/support/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "io/support/descriptor.h"

namespace raglan::io {
namespace {

constexpr std::size_t small_file_bytes = 1 << 20;
/// A pipe or a device may never end.
constexpr std::size_t max_streamed_bytes = std::size_t{1} << 30;

std::vector<std::byte> read_to_end(int file) {
  constexpr std::size_t chunk = 1 << 16;
  std::vector<std::byte> bytes;
  for (std::size_t size = 0;;) {
    if (size + chunk > max_streamed_bytes) {
      refuse(StatusCode::too_large, "a stream must be under 1 GiB; save it to a file first");
    }
    bytes.resize(size + chunk);
    const ssize_t count = ::read(file, bytes.data() + size, chunk);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0 || errno != EINTR) size += or_refuse(count, "read it");
  }
}

struct stat stat_of(int file) {
  struct stat info{};
  or_refuse(fstat(file, &info), "read it");
  return info;
}

[[noreturn]] void refuse_changed() { refuse(StatusCode::io_error, "it changed while it was read"); }

}  // namespace

struct Source::OpenFile {
  explicit OpenFile(const std::filesystem::path& path)
      : descriptor(or_refuse(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "open it")),
        info(stat_of(descriptor)) {}

  void check_unchanged() const {
    const struct stat now = stat_of(descriptor);
    const bool is_same = now.st_size == info.st_size && now.st_mtim.tv_sec == info.st_mtim.tv_sec &&
                         now.st_mtim.tv_nsec == info.st_mtim.tv_nsec;
    if (S_ISREG(info.st_mode) && !is_same) refuse_changed();
  }

  Descriptor descriptor;
  struct stat info;
};

Source Source::open(const std::filesystem::path& path) {
  const auto file = std::make_shared<const OpenFile>(path);
  if (S_ISREG(file->info.st_mode) && std::cmp_greater_equal(file->info.st_size, small_file_bytes)) {
    Source source(Bytes{});
    source.size_ = file->info.st_size;
    source.file_ = file;
    return source;
  }
  const auto bytes = std::make_shared<const std::vector<std::byte>>(read_to_end(file->descriptor));
  file->check_unchanged();
  Source source(*bytes);
  source.memory_owner_ = bytes;
  return source;
}

void Source::read(std::uint64_t offset, std::span<std::byte> to) const {
  if (!file_) {
    std::copy_n(memory_ + offset, to.size(), to.begin());
    return;
  }
  while (!to.empty()) {
    const ssize_t count = pread(file_->descriptor, to.data(), to.size(), static_cast<off_t>(offset));
    if (count == 0) refuse_changed();
    if (count < 0 && errno == EINTR) continue;
    to = to.subspan(or_refuse(count, "read it"));
    offset += count;
  }
}

std::string Source::bytes_from(std::uint64_t offset, std::uint64_t max_bytes) const {
  std::string bytes(std::min(max_bytes, size_ - offset), '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void Source::check_unchanged() const {
  if (file_) file_->check_unchanged();
}

void Source::map() {
  if (!file_) return;
  void* const memory =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file_->descriptor, 0);
  or_refuse(memory == MAP_FAILED ? -1 : 0, "map it");
  mapping_ = {static_cast<std::byte*>(memory), [size = size_](std::byte* start) { munmap(start, size); }};
}

}  // namespace raglan::io
