#include "io/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <vector>

#include "io/descriptor.h"

namespace raglan::io {
namespace {

constexpr std::size_t least_mapped_bytes = 1 << 20;
/// A pipe or a device may never end.
constexpr std::size_t most_streamed_bytes = std::size_t{1} << 30;

Source read_to_end(int file) {
  constexpr std::size_t chunk = 1 << 16;
  const auto bytes = std::make_shared<std::vector<std::byte>>();
  for (std::size_t size = 0;;) {
    if (size + chunk > most_streamed_bytes) {
      refuse(StatusCode::too_large, "a stream must be under 1 GiB; save it to a file first");
    }
    bytes->resize(size + chunk);
    const ssize_t count = ::read(file, bytes->data() + size, chunk);
    if (count == 0) return {.bytes = std::span(*bytes).first(size), .owner = bytes};
    if (count > 0 || errno != EINTR) size += or_refuse(count, "read it");
  }
}

}  // namespace

Source Source::open(const std::filesystem::path& path) {
  const Descriptor file(or_refuse(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "open it"));
  struct stat facts{};
  or_refuse(fstat(file, &facts), "read it");
  const auto size = static_cast<std::size_t>(facts.st_size);
  if (!S_ISREG(facts.st_mode) || size < least_mapped_bytes) return read_to_end(file);

  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
  or_refuse(memory == MAP_FAILED ? -1 : 0, "map it");
  const std::shared_ptr<void> owner(memory, [size](void* start) { munmap(start, size); });
  return {.bytes = {static_cast<const std::byte*>(memory), size}, .owner = owner, .is_mapped = true};
}

}  // namespace raglan::io
