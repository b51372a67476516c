#pragma once

#include <raglan/context.h>
#include <raglan/dtype.h>
#include <raglan/lod.h>
#include <raglan/shape.h>
#include <raglan/status.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace raglan {

/// A tensor without its data. An operator's `_spec` function returns one, and `Tensor::empty` takes one.
struct TensorSpec {
  DType dtype = DType::float32;
  Shape shape{};
  Lod lod{};

  bool operator==(const TensorSpec&) const = default;
};

struct ViewOptions {
  /// In elements, one for each dimension; they may be 0 or negative. Empty means row-major with no gaps.
  std::vector<std::int64_t> strides{};
  /// Kept alive for as long as any tensor views the memory.
  std::shared_ptr<const void> owner{};
  /// A read-only tensor is refused as an output.
  bool read_only = false;
  /// Where the memory is.
  Device device{};
};

/// A handle to strided elements, with an optional LoD. Copying a tensor shares its elements.
class RAGLAN_API Tensor {
 public:
  /// An empty `float32` tensor of shape `[0]`.
  Tensor() noexcept;

  /// Allocates a tensor whose elements are not initialised.
  static Result<Tensor> empty(DType dtype, IntList shape,
                              const Context& context = Context::shared()) noexcept;
  static Result<Tensor> empty(const TensorSpec& spec, const Context& context = Context::shared()) noexcept;

  /// Allocates a tensor and copies `values` into it, in row-major order.
  template <ElementType T>
  static Result<Tensor> from_values(std::span<const T> values, IntList shape,
                                    const Context& context = Context::shared()) noexcept {
    return from_bytes(dtype_of<T>, std::as_bytes(values), shape, context);
  }
  template <ElementType T>
  static Result<Tensor> from_values(std::initializer_list<T> values, IntList shape,
                                    const Context& context = Context::shared()) noexcept {
    return from_values(std::span(values), shape, context);
  }

  /// Concatenates `sequences` into a new tensor with a LoD of one level. Each sequence must hold a whole
  /// number of rows of `row_shape`; by default a row is one element.
  template <ElementType T>
    requires(!std::is_same_v<T, bool>)
  static Result<Tensor> from_sequences(const std::vector<std::vector<T>>& sequences, IntList row_shape = {},
                                       const Context& context = Context::shared()) noexcept {
    const SequenceBytes bytes_of = [](const void* all, std::size_t index) {
      return std::as_bytes(std::span(static_cast<const std::vector<T>*>(all)[index]));
    };
    return from_sequences(dtype_of<T>, sequences.data(), sequences.size(), bytes_of, row_shape, context);
  }

  /// A view of the caller's memory, which must be aligned to the element size. Nothing is copied.
  static Result<Tensor> view(void* data, DType dtype, IntList shape,
                             const ViewOptions& options = {}) noexcept;
  /// The same, with the dtype of the pointer. A pointer to const gives a read-only view.
  template <class T>
    requires ElementType<std::remove_const_t<T>>
  static Result<Tensor> view(T* data, IntList shape, ViewOptions options = {}) noexcept {
    options.read_only = options.read_only || std::is_const_v<T>;
    return view(const_cast<std::remove_const_t<T>*>(data), dtype_of<std::remove_const_t<T>>, shape, options);
  }

  /// The same elements under another LoD, which must end at the number of rows. `Lod()` removes it.
  Result<Tensor> with_lod(Lod lod) const noexcept;
  /// A contiguous copy in new memory, with the same LoD.
  Result<Tensor> clone(const Context& context = Context::shared()) const noexcept;

  // These copy between the host and the device of `context`, in the context's stream. A copy to the host
  // waits for the stream. It fails if a kernel found an error in one of this thread's calls, or in a call
  // that the elements depend on. The source may be changed or freed as soon as the function returns.

  /// Returns a contiguous copy with the same LoD, or the tensor itself if it is already on the target device.
  Result<Tensor> to_device(const Context& context) const noexcept;
  Result<Tensor> to_host(const Context& context) const noexcept;
  /// Overwrites the elements with those of `source`, which must have the same dtype and shape. The tensor
  /// keeps its LoD.
  Status copy_from(const Tensor& source, const Context& context = Context::shared()) const noexcept;

  [[nodiscard]] const TensorSpec& spec() const noexcept { return spec_; }
  [[nodiscard]] DType dtype() const noexcept { return spec_.dtype; }
  [[nodiscard]] const Shape& shape() const noexcept { return spec_.shape; }
  [[nodiscard]] const Lod& lod() const noexcept { return spec_.lod; }
  [[nodiscard]] int rank() const noexcept { return shape().rank(); }
  [[nodiscard]] std::int64_t elements() const noexcept { return elements_; }
  [[nodiscard]] Device device() const noexcept { return device_; }
  /// In elements.
  [[nodiscard]] std::span<const std::int64_t> strides() const noexcept {
    return {strides_.data(), static_cast<std::size_t>(rank())};
  }
  /// Whether the elements lie in row-major order with no gaps.
  [[nodiscard]] bool is_contiguous() const noexcept { return contiguous_; }
  [[nodiscard]] bool is_read_only() const noexcept { return read_only_; }

  /// The address of the element whose indices are all 0: a device address on a GPU. It may be null for an
  /// empty tensor.
  [[nodiscard]] const void* data() const noexcept { return data_; }
  /// The same, or null if the tensor is read-only.
  [[nodiscard]] void* mutable_data() const noexcept { return read_only_ ? nullptr : data_; }

  /// A view of the elements, valid while some tensor holds the memory. Refused unless the tensor is
  /// contiguous, of type `T`, and on the host.
  template <ElementType T>
  Result<std::span<const T>> values() const noexcept {
    return span_of<const T>();
  }
  template <ElementType T>
  Result<std::span<T>> mutable_values() const noexcept {
    return span_of<T>();
  }

 private:
  friend struct TensorInternals;
  using SequenceBytes = std::span<const std::byte> (*)(const void* all, std::size_t index);

  static Result<Tensor> from_bytes(DType dtype, std::span<const std::byte> bytes, IntList shape,
                                   const Context& context) noexcept;
  static Result<Tensor> from_sequences(DType dtype, const void* all, std::size_t count,
                                       SequenceBytes bytes_of, IntList row_shape,
                                       const Context& context) noexcept;
  Status check_span(DType asked, bool writing) const noexcept;

  template <class T>
  Result<std::span<T>> span_of() const noexcept {
    Status status = check_span(dtype_of<std::remove_const_t<T>>, !std::is_const_v<T>);
    if (!status.ok()) return status;
    return std::span(static_cast<T*>(data_), static_cast<std::size_t>(elements_));
  }

  TensorSpec spec_;
  std::array<std::int64_t, max_rank> strides_{};
  std::int64_t elements_ = 0;
  void* data_ = nullptr;
  std::shared_ptr<const void> owner_;
  Device device_;
  bool contiguous_ = true;
  bool read_only_ = false;
};

/// Tensors in order, such as the time steps of a batch.
using TensorList = std::vector<Tensor>;
using NamedTensors = std::map<std::string, Tensor>;

}  // namespace raglan
