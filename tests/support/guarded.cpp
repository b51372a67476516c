#include "tests/support/guarded.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace raglan::test {
namespace {

constexpr std::byte guard{0xA5};

bool all_guards(std::span<const std::byte> bytes) {
  return std::ranges::count(bytes, guard) == std::ssize(bytes);
}

Ints strides_for(const Shape& shape, Layout layout) {
  Ints strides(shape.rank());
  std::int64_t stride = layout == Layout::every_other ? 2 : 1;
  for (int i = 0; i < shape.rank(); ++i) {
    const int axis = layout == Layout::column_major ? i : shape.rank() - 1 - i;
    strides[axis] = layout == Layout::reversed ? -stride : stride;
    stride = stride * std::max<std::int64_t>(shape[axis], 1) + (layout == Layout::padded ? 3 : 0);
  }
  return strides;
}

}  // namespace

Guarded::Guarded(const TensorSpec& spec, Layout layout) {
  const Ints strides = strides_for(spec.shape, layout);
  const int size = size_of(spec.dtype);
  std::int64_t reach = size;
  for (int axis = 0; axis < spec.shape.rank(); ++axis) {
    reach += std::abs(strides[axis]) * std::max<std::int64_t>(spec.shape[axis] - 1, 0) * size;
  }

  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const std::int64_t mapped = (reach / page + 4) * page;
  void* const memory = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> owner(memory, [mapped](void* start) { munmap(start, mapped); });
  usable_ = std::span(static_cast<std::byte*>(memory) + page, mapped - 2 * page);
  mprotect(usable_.data(), usable_.size(), PROT_READ | PROT_WRITE);
  std::ranges::fill(usable_, guard);

  std::byte* first = (layout == Layout::at_start ? usable_.first(reach) : usable_.last(reach)).data();
  if (layout == Layout::reversed) first += reach - size;
  tensor_ = *Tensor::view(first, spec.dtype, spec.shape, {.strides = strides, .owner = owner});
}

Guarded::Guarded(const Array& array, Layout layout) : Guarded(array.spec(), layout) {
  write(array, tensor_);
  tensor_ = *tensor_.with_lod(array.spec().lod);
  mprotect(usable_.data(), usable_.size(), PROT_READ);
}

bool Guarded::untouched() const { return all_guards(usable_); }

bool Guarded::guards_intact() const {
  std::vector<std::byte> copy(usable_.begin(), usable_.end());
  const auto first = copy.begin() + (static_cast<const std::byte*>(tensor_.data()) - usable_.data());
  const int size = size_of(tensor_.dtype());
  for (const std::int64_t place :
       places({tensor_.shape().begin(), tensor_.shape().end()}, tensor_.strides())) {
    std::fill_n(first + place * size, size, guard);
  }
  return all_guards(copy);
}

}  // namespace raglan::test
