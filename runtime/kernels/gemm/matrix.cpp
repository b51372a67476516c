#include "runtime/kernels/gemm/matrix.h"

#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"

namespace raglan {

void Matrix::check_size(std::int64_t k_size, std::int64_t width) {
  if (k_size > max_extent / panel_lanes || width > max_extent - panel_lanes) {
    refuse(StatusCode::too_large, "the weights are {} inputs by {} outputs, but the limits are {} and {}",
           k_size, width, max_extent / panel_lanes, max_extent - panel_lanes);
  }
}

std::int64_t Matrix::packed_bytes(Device device, DType dtype, std::int64_t k_size, std::int64_t width) {
  check_size(k_size, width);
  return round_up(k_size * packed_width(device, width) * size_of(dtype), cache_line);
}

Matrix Matrix::packed(Device device, std::byte* data, DType dtype, std::int64_t k_size, std::int64_t width) {
  if (is_gpu(device)) return {data, dtype, k_size, width, width};
  return {data, dtype, k_size, width, panel_lanes, 1, std::max<std::int64_t>(k_size, 1) * panel_lanes};
}

Matrix Matrix::columns(std::int64_t first, std::int64_t count) const {
  Matrix part = *this;
  const std::int64_t offset = is_in_panels() ? first / panel_lanes * panel_stride : first * column_stride;
  if (k_size > 0) part.data += offset * size_of(dtype);
  part.width = count;
  return part;
}

Tensor Matrix::tensor(Device device) const {
  return TensorInternals::borrow(data, {dtype, Shape({k_size, width})}, {k_stride, column_stride}, device);
}

std::int64_t packed_width(Device device, std::int64_t width) {
  return is_gpu(device) ? width : round_up(width, panel_lanes);
}

void pack(const Context& context, const Matrix& from, const Matrix& to) {
  if (is_gpu(context)) {
    copy_elements(context, from.tensor(context.device()), to.tensor(context.device()));
    return;
  }
  const TileCopy copy(size_of(to.dtype));
  const std::int64_t strip_bytes = 2 * to.k_size * strip_columns * size_of(to.dtype);
  Threads(context).split(ceil_div(to.width, strip_columns), grain_of(copy.task_bytes(), strip_bytes),
                         [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                           const std::int64_t first = begin * strip_columns;
                           const std::int64_t count = std::min(end * strip_columns, to.width) - first;
                           pack(copy, from.columns(first, count), to.columns(first, count));
                         });
}

void pack(const TileCopy& copy, const Matrix& from, const Matrix& to) {
  const int size = size_of(to.dtype);
  std::uint64_t zero = 0;
  for (std::int64_t first = 0; first < to.width && to.k_size > 0; first += panel_lanes) {
    const std::int64_t count = std::min<std::int64_t>(panel_lanes, to.width - first);
    const auto panel = [&](std::int64_t lanes) {
      return OperandTile{to.columns(first, lanes).data, size, {lanes, 1}, {to.k_size, panel_lanes}};
    };
    if (count < panel_lanes) {
      copy({reinterpret_cast<std::byte*>(&zero), size, {panel_lanes, 0}, {to.k_size, 0}}, panel(panel_lanes));
    }
    copy({from.columns(first, count).data, size, {count, from.column_stride}, {to.k_size, from.k_stride}},
         panel(count));
  }
}

}  // namespace raglan
