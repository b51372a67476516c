#pragma once

#include <raglan/context.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace raglan {

inline constexpr int cache_line = 64;

/// The default allocator.
Allocator& heap_allocator() noexcept;

/// Refuses a host table of `count` entries that cannot fit in memory. It is for plans whose tables can be far
/// larger than the call's arguments, and do not come from the context's allocator.
void check_table_fits(std::string_view what, double count, std::int64_t bytes_each);

/// Owns uninitialised memory that is aligned to a cache line.
class Block {
 public:
  /// Refuses with `out_of_memory`. Zero bytes take nothing from the allocator.
  Block(const std::shared_ptr<Allocator>& allocator, std::int64_t bytes);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::shared_ptr<Allocator> allocator_;
  std::size_t bytes_;
  std::byte* data_ = nullptr;
};

/// An array in the context's workspace. Operators allocate all their scratch before they write to an output.
template <class T>
class Scratch {
 public:
  Scratch(const Context& context, std::int64_t count)
      : block_(context.workspace(), count * static_cast<std::int64_t>(sizeof(T))), count_(count) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(block_.data()); }
  [[nodiscard]] std::span<T> span() const { return {data(), static_cast<std::size_t>(count_)}; }
  T& operator[](std::int64_t index) const { return data()[index]; }

 private:
  Block block_;
  std::int64_t count_;
};

/// A static that is never destroyed, so that tensors and threads may use it while the program exits.
template <class T>
union Immortal {
  explicit Immortal(auto make) : value(make()) {}
  Immortal() : value() {}
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): a union's default would be deleted.

  T value;
};

}  // namespace raglan
