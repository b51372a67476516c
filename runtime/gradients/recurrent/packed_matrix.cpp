#include "runtime/gradients/recurrent/packed_matrix.h"

#include <array>

#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/core/context_internals.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::gradients {
namespace {

/// With up to this many rows, a GEMM spends most of its time waiting for the weights.
constexpr int few_rows = 6;

}  // namespace

PackedMatrix::PackedMatrix(const Context& context, const Tensor& matrix)
    : context_(context),
      memory_(context.workspace(),
              Matrix::packed_bytes(context.device(), matrix.dtype(), matrix.shape()[0], matrix.shape()[1])),
      packed_(Matrix::packed(context.device(), memory_.data(), matrix.dtype(), matrix.shape()[0],
                             matrix.shape()[1])),
      tiles_(matrix.dtype()) {
  pack(context, Matrix::of(matrix), packed_);
}

void PackedMatrix::multiply(Rows x, Rows out, const std::optional<Tensor>& bias) {
  const std::byte* const bias_data = bias ? TensorInternals::bytes(*bias) : nullptr;
  if (is_gpu(context_) || x.count > few_rows || x.empty()) {
    Gemm{.x = x, .weights = packed_, .bias = bias_data, .out = out}.run(context_);
  } else {
    multiply_few_rows(x, out, bias_data);
  }
}

// Each thread keeps the same columns from one call to the next, and visits them in the opposite order. So it
// starts with the weights that are still in its cache.
void PackedMatrix::multiply_few_rows(Rows x, Rows out, const std::byte* bias) {
  std::array<Address, few_rows> addresses{};
  for (std::int64_t row = 0; row < x.count; ++row) addresses.at(row) = address_of(x.row(row));
  const GatheredRows rows{addresses.data(), x.count, 1, x.width};
  const std::int64_t strips = ceil_div(out.width, strip_columns);
  const int workers = TiledGemm::threads_for(TiledGemm::work_of(x.count, x.width, out.width), context_);
  Threads(context_).split(
      strips, std::max<std::int64_t>(strips / workers, 1),
      [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
        for (std::int64_t index = 0; index < end - begin; ++index) {
          const std::int64_t column = (begin + tiles_.ordered_index(index, end - begin)) * strip_columns;
          const std::int64_t offset = column * out.element_size();
          tiles_.multiply(
              rows, packed_.columns(column, std::min<std::int64_t>(strip_columns, out.width - column)),
              bias != nullptr ? bias + offset : nullptr, Activation::identity, out.data + offset, out.width);
        }
      });
  tiles_.reverse_column_order();
}

}  // namespace raglan::gradients
