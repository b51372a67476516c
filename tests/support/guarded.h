// A tensor in memory that notices stray accesses: guard bytes fill every gap, and a page that faults lies at
// each end. When a GPU is tested, the tensor is there, in a copy of that memory.
#pragma once

#include <cstddef>
#include <memory>

#include "tests/support/array.h"
#include "tests/support/device.h"

namespace raglan::test {

enum class Layout {
  at_end,        ///< Contiguous, and its last byte is the last that can be read.
  at_start,      ///< Contiguous, and its first byte is the first.
  padded,        ///< A gap follows each dimension.
  every_other,   ///< A gap follows each element.
  reversed,      ///< Every stride is negative.
  column_major,  ///< Transposed.
};

inline constexpr std::array all_layouts{Layout::at_end,      Layout::at_start, Layout::padded,
                                        Layout::every_other, Layout::reversed, Layout::column_major};

class Guarded {
 public:
  /// An output, which has no LoD yet. Its elements start as guard bytes too.
  Guarded(const TensorSpec& spec, Layout layout, Context home = tested_context());
  /// An input, which faults if it is written.
  Guarded(const Array& array, Layout layout, Context home = tested_context());

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  void overwrite(const Array& array) const;
  [[nodiscard]] bool untouched() const;
  /// Whether only the elements were written.
  [[nodiscard]] bool guards_intact() const;

 private:
  [[nodiscard]] std::vector<std::byte> bytes_now() const;

  Context home_;
  std::span<std::byte> usable_;
  Tensor on_host_, tensor_;
  Tensor all_bytes_;  ///< Where `tensor_` is.
};

}  // namespace raglan::test
