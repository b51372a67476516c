// A tensor that detects stray memory accesses: guard bytes fill every gap, and an inaccessible page lies at
// each end. When a GPU is tested, the tensor lives in a copy of that memory on the GPU.
#pragma once

#include <cstddef>
#include <memory>

#include "tests/support/array.h"
#include "tests/support/device.h"

namespace raglan::test {

enum class Layout {
  at_end,        ///< Contiguous, and ends just before an inaccessible page.
  at_start,      ///< Contiguous, and starts just after an inaccessible page.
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
  Guarded(const TensorSpec& spec, Layout layout, Context context = tested_context());
  /// An input, which faults if it is written.
  Guarded(const Array& array, Layout layout, Context context = tested_context());

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  void overwrite(const Array& array) const;
  [[nodiscard]] bool untouched() const;
  /// Whether only the elements were written.
  [[nodiscard]] bool guards_intact() const;

 private:
  [[nodiscard]] std::vector<std::byte> bytes_now() const;

  Context context_;
  std::span<std::byte> usable_;
  Tensor on_host_, tensor_;
  Tensor all_bytes_;  ///< The whole buffer that contains `tensor_`.
};

}  // namespace raglan::test
