// Orthogonalizes a random matrix by blocked Gram-Schmidt. This gives the Q of the QR decomposition whose R
// has a positive diagonal.
#include <raglan/ops/cast.h>
#include <raglan/ops/scale.h>

#include <cmath>

#include "generators/kernels/projection/constants.h"
#include "kernels/remove_projections.h"
#include "kernels/sum_of_squares.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"
#include "runtime/init/draws.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/copy/transfer.h"

namespace raglan::init {
namespace {

void normalise(const Context& context, Rows row) {
  double squares = 0;
  kernels::sum_of_squares(row.dtype)(
      {.x = Buffer(row.data, row.element_size(), row.width), .scale = 1, .out = Buffer::scalar(squares)});
  Tensor tensor = row.tensor();
  scale_into(tensor, tensor, {.scale = 1 / std::sqrt(squares)}, context).throw_if_error();
}

void orthonormalise(const Context& context, Rows rows) {
  const auto kernel = kernels::remove_projections(rows.dtype);
  const auto remove = [&](Rows basis, Rows from) {
    kernel({.basis = basis.buffer(), .x = from.buffer(), .out = from.buffer()});
  };
  for (std::int64_t first = 0; first < rows.count; first += projection_block) {
    const Rows block = rows.slice(first, std::min(first + projection_block, rows.count));
    for (std::int64_t i = 0; i < block.count; ++i) {
      // The second pass removes the rounding error of the first.
      for (int pass = 0; pass < 2 && i > 0; ++pass) remove(block.slice(0, i), block.slice(i, i + 1));
      normalise(context, block.slice(i, i + 1));
    }
    const Rows rest = rows.from(first + block.count);
    Threads(context).split(
        rest.count, grain_of(kernel.task_bytes(), rest.row_bytes()),
        [&](std::int64_t begin, std::int64_t end, int /*worker*/) { remove(block, rest.slice(begin, end)); });
  }
}

/// Runs `fill` on the host. Each row depends on the rows before it, so a GPU would spend its time on kernel
/// launches.
Fill on_host(Fill fill) {
  return [fill = std::move(fill)](const Context& context, const Tensor& out) {
    const Context host = ContextInternals::host_of(context);
    const Tensor made = is_gpu(context) ? TensorInternals::allocate_scratch(host, out.spec()) : out;
    fill(host, made);
    if (is_gpu(context)) transfer(context, made, out);
  };
}

Fill prepare(const Orthogonal& orthogonal, const Request& request) {
  to_element("scale", orthogonal.scale, request.dtype, Overflow::refused);
  const std::int64_t height = request.shape[0];
  const std::int64_t width = row_width(request.shape);
  const std::int64_t length = std::max(height, width);
  if (length > max_extent - projection_lanes) {
    refuse(StatusCode::too_large, "shape is {}, but a side's limit is {}", request.shape,
           max_extent - projection_lanes);
  }
  // Each vector is a row, padded with zeros to a multiple of `projection_lanes`.
  const std::int64_t padding = -length & (projection_lanes - 1);
  const Request padded{DType::float64, Shape({std::min(height, width), length + padding}), request.options};
  const Fill draw = (orthogonal.rand_type == RandType::uniform ? uniform_draws : normal_draws)("", 1, padded);

  return on_host([=](const Context& context, const Tensor& out) {
    Tensor vectors = TensorInternals::allocate_scratch(context, {padded.dtype, padded.shape});
    const Strides strides = row_major_strides(padded.shape);
    draw(context, vectors);
    fill_elements(
        context, 0,
        TensorInternals::view(vectors, {padded.dtype, Shape({padded.shape[0], padding})}, strides, length));
    orthonormalise(context, Rows::of(vectors));
    scale_into(vectors, vectors, {.scale = orthogonal.scale}, context).throw_if_error();

    Tensor matrix = Rows{TensorInternals::bytes(out), out.dtype(), height, width}.tensor();
    const Tensor result = TensorInternals::view(vectors, {padded.dtype, matrix.shape()},
                                                height > width ? Strides{1, strides[0]} : strides);
    cast_into(matrix, result, out.dtype(), context).throw_if_error();
  });
}

}  // namespace

constinit const Kind Orthogonal::kind = kind_of<Orthogonal, prepare>();

}  // namespace raglan::init
