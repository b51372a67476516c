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

Guarded::Guarded(const TensorSpec& spec, Layout layout, Context context) : context_(std::move(context)) {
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
  on_host_ = *Tensor::view(first, spec.dtype, spec.shape, {.strides = strides, .owner = owner});
  all_bytes_ = *Tensor::view(usable_.data(), DType::uint8, {std::ssize(usable_)}, {.owner = owner})
                    ->to_device(context_);
  tensor_ = *Tensor::view(
      static_cast<std::byte*>(all_bytes_.mutable_data()) + (first - usable_.data()), spec.dtype, spec.shape,
      {.strides = strides, .owner = std::make_shared<Tensor>(all_bytes_), .device = all_bytes_.device()});
}

Guarded::Guarded(const Array& array, Layout layout, Context context)
    : Guarded(array.spec(), layout, std::move(context)) {
  overwrite(array);
  tensor_ = *tensor_.with_lod(array.spec().lod);
  mprotect(usable_.data(), usable_.size(), PROT_READ);
}

void Guarded::overwrite(const Array& array) const {
  write(array, on_host_);
  if (context_.device() == Device()) return;
  all_bytes_.copy_from(*Tensor::view(usable_.data(), DType::uint8, all_bytes_.shape()), context_)
      .throw_if_error();
}

std::vector<std::byte> Guarded::bytes_now() const {
  const Tensor bytes = *all_bytes_.to_host(context_);
  const auto* first = static_cast<const std::byte*>(bytes.data());
  return {first, first + bytes.elements()};
}

bool Guarded::untouched() const { return all_guards(bytes_now()); }

bool Guarded::guards_intact() const {
  std::vector<std::byte> copy = bytes_now();
  const auto first = copy.begin() + (static_cast<const std::byte*>(on_host_.data()) - usable_.data());
  const int size = size_of(tensor_.dtype());
  for (const std::int64_t place :
       places({tensor_.shape().begin(), tensor_.shape().end()}, tensor_.strides())) {
    std::fill_n(first + place * size, size, guard);
  }
  return all_guards(copy);
}

}  // namespace raglan::test
