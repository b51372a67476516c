#include "runtime/kernels/gemm/low_precision/packed_weights.h"

#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/dispatch/worker_arrays.h"
#include "runtime/kernels/gemm/strips.h"
#include "runtime/kernels/gemm/tiled_gemm.h"

namespace raglan {
namespace {

constexpr int word_bytes = 4;

std::int64_t packed_width_of(std::span<const Matrix> parts) {
  const std::int64_t width = std::ssize(parts) * round_up(parts[0].width, panel_lanes);
  Matrix::check_size(parts[0].k_size, parts.size() == 1 ? parts[0].width : width);
  return width;
}

/// Splits the output into tasks for the threads. A thread converts a block of rows once for all its tasks in
/// that block, so rows are split first. The columns are split too, to even out the threads' last tasks.
struct Tasks {
  Tasks(Rows x, std::int64_t out_width, std::int64_t max_height, std::int64_t tile_rows, Threads threads)
      : workers(TiledGemm::threads_for(TiledGemm::work_of(x.count, x.width, out_width) / 4, threads)) {
    constexpr std::int64_t tasks_each = 16;
    // Each block of rows reads all the weights again, so small blocks are avoided.
    constexpr std::int64_t min_height = 24;
    row_tasks = ceil_div(x.count, max_height);
    if (x.count >= workers * min_height) row_tasks = round_up(row_tasks, workers);
    height = std::min(round_up(ceil_div(x.count, row_tasks), tile_rows), x.count);
    row_tasks = ceil_div(x.count, height);
    const std::int64_t wanted = workers == 1 ? 1 : ceil_div(workers * tasks_each, row_tasks);
    width = round_up(ceil_div(out_width, wanted), strip_columns);
    column_tasks = ceil_div(out_width, width);
  }

  int workers;
  std::int64_t height, width;
  std::int64_t row_tasks, column_tasks;
};

}  // namespace

void stage_columns(const TileCopy& copy, const Matrix& from, Rows to) {
  if (from.width < to.count || from.k_size < to.width) std::fill(to.row(0), to.row(to.count), std::byte{0});
  if (from.k_size == 0) return;
  copy({from.data, word_bytes, {from.k_size, from.k_stride}, {from.width, from.column_stride}},
       {to.data, word_bytes, {from.k_size, 1}, {from.width, to.width}});
}

PackedWeights::PackedWeights(const Context& context, const LowPrecisionFormat& format,
                             std::span<const Matrix> parts)
    : format_(format),
      k_size_(parts[0].k_size),
      padded_k_size_(round_up(std::max<std::int64_t>(k_size_, 1), format.k_multiple)),
      k_blocks_(ceil_div(padded_k_size_, low_precision_k_block)),
      width_(packed_width_of(parts)),
      row_bytes_(k_blocks_ * cache_line + padded_k_size_ * format.input_bytes),
      memory_(context.allocator(), width_ * (padded_k_size_ * format.weight_bytes + k_blocks_ * word_bytes)),
      input_factors_(context.allocator(), padded_k_size_ * word_bytes) {
  for (std::int64_t index = 0; index < k_blocks_; ++index) pack_block(context, k_block(index), parts);
}

PackedWeights::KBlock PackedWeights::k_block(std::int64_t index) const {
  const std::int64_t first = index * low_precision_k_block;
  const std::int64_t padded_size = std::min<std::int64_t>(low_precision_k_block, padded_k_size_ - first);
  std::byte* const data = memory_.data() + width_ * (first * format_.weight_bytes + index * word_bytes);
  const std::int64_t words = padded_size * format_.weight_bytes / word_bytes;
  return {.first = first,
          .size = std::min(padded_size, k_size_ - first),
          .padded_size = padded_size,
          .words = Matrix::packed({}, data, DType::int32, words, width_),
          .scales = reinterpret_cast<float*>(data + words * width_ * word_bytes),
          .input_factors = std::span(reinterpret_cast<float*>(input_factors_.data()) + first, padded_size),
          .input_offset = index * cache_line + first * format_.input_bytes};
}

std::int64_t PackedWeights::staging_bytes() const {
  return std::min<std::int64_t>(padded_k_size_, low_precision_k_block) * word_bytes;
}

void PackedWeights::pack_block(const Context& context, const KBlock& block,
                               std::span<const Matrix> whole_parts) const {
  std::vector<Matrix> parts;
  for (const Matrix& part : whole_parts) parts.push_back(part.k_slice(block.first, block.size));
  const Scratch<float> factors(context, block.padded_size);
  if (format_.choose_factors != nullptr) {
    format_.choose_factors(context, parts, block.input_factors, factors.span());
  }

  const Threads threads = context;
  const std::int64_t panels = width_ / panel_lanes;
  const std::int64_t grain = grain_of(copy_.task_bytes(), staging_bytes() * panel_lanes);
  const WorkerArrays staging(context, threads.workers(panels, grain), staging_bytes() * 2 * panel_lanes);
  threads.split(panels, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    const std::int64_t part_width = width_ / std::ssize(parts);
    for (std::int64_t column = begin * panel_lanes; column < end * panel_lanes; column += panel_lanes) {
      const Matrix& part = parts[column / part_width];
      const std::int64_t first = column % part_width;
      pack_panel(block, part.columns(first, std::min<std::int64_t>(panel_lanes, part.width - first)),
                 factors.span(), column, staging[worker]);
    }
  });
}

// Each column is converted as if it were a row of the input, and the words are then transposed into the
// panel.
void PackedWeights::pack_panel(const KBlock& block, const Matrix& from, std::span<const float> factors,
                               std::int64_t first_column, std::byte* staging) const {
  const Rows padded{staging, DType::float32, panel_lanes, block.padded_size};
  const Rows converted{padded.row(panel_lanes), DType::int32, panel_lanes, block.words.k_size};
  stage_columns(copy_, from, padded);
  for (int lane = 0; lane < panel_lanes; ++lane) {
    std::array<float, header_words> header;
    format_.convert_weights({.x = Buffer(padded.row(lane), word_bytes, padded.width),
                             .factors = Buffer(factors),
                             .words = Buffer(converted.row(lane), word_bytes, converted.width),
                             .header = Buffer(header.data(), word_bytes, header_words)});
    block.scales[first_column + lane] = header[header_scale];
  }
  pack(copy_, {converted.data, DType::int32, converted.width, panel_lanes, 1, converted.width},
       block.words.columns(first_column, panel_lanes));
}

std::int64_t PackedWeights::converted_bytes(std::int64_t rows) const {
  // AMX may read past the last row. `convert` also uses that space to stage a block that needs padding.
  return rows * row_bytes_ + std::max(low_precision_spare_rows * row_bytes_, staging_bytes());
}

void PackedWeights::convert(std::span<const Address> rows, std::byte* converted) const {
  convert(rows, converted, converted + std::ssize(rows) * row_bytes_);
}

void PackedWeights::convert(std::span<const Address> rows, std::byte* converted, std::byte* staging) const {
  for (std::int64_t index = 0; index < k_blocks_; ++index) {
    const KBlock block = k_block(index);
    const bool is_padded = block.size < block.padded_size;
    if (is_padded) std::fill_n(staging, block.padded_size * word_bytes, std::byte{0});
    Buffer x(nullptr, word_bytes, block.padded_size);
    Buffer factors(block.input_factors);
    Buffer words(nullptr, word_bytes, block.padded_size * format_.input_bytes / word_bytes);
    Buffer header(nullptr, word_bytes, header_words);
    for (std::byte* to = converted + block.input_offset; const Address row : rows) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernels take addresses as integers.
      std::byte* const from = reinterpret_cast<std::byte*>(row) + block.first * word_bytes;
      if (is_padded) std::copy_n(from, block.size * word_bytes, staging);
      format_.convert_input({.x = x.rebind(is_padded ? staging : from),
                             .factors = factors,
                             .words = words.rebind(to + cache_line),
                             .header = header.rebind(to)});
      to += row_bytes_;
    }
  }
}

void PackedWeights::multiply(const Product& product) const {
  const std::int64_t strips = ceil_div(product.columns.count, strip_columns);
  const auto column_of = [&](std::int64_t strip) {
    return (product.is_reversed ? strips - 1 - strip : strip) * strip_columns;
  };
  for (std::int64_t index = 0; index < k_blocks_; ++index) {
    const KBlock block = k_block(index);
    for (std::int64_t strip = 0; strip < strips; ++strip) {
      add_strip(product, block, column_of(strip), column_of(strip + 1));
    }
  }
}

void PackedWeights::add_strip(const Product& product, const KBlock& block, std::int64_t column,
                              std::int64_t next_column) const {
  const OperandTile out{
      product.out, word_bytes, {product.columns.count, 1}, {product.rows, product.out_stride}};
  const OperandTile start = block.first == 0 ? start_from(product.bias, out) : out;
  const bool is_last_block = block.first + block.padded_size == padded_k_size_;
  const OperandTile multiplier = multiplier_of(is_last_block ? product.multiplier : Multiplier(), out);
  const std::int64_t width = std::min<std::int64_t>(strip_columns, product.columns.count - column);
  const std::int64_t first = product.columns.first + column;
  const std::int64_t words = block.words.k_size;

  const RowTiles tiles(product.rows, format_.multiply);
  const NextPanel next_panel = NextPanel::of(block.words, product.columns.first + next_column, tiles.count);
  tiles.for_each_height([&](std::int64_t tile, std::int64_t row, std::int64_t count, int height) {
    const std::byte* const header = product.x + row * row_bytes_ + block.input_offset;
    const Buffer::Dimension rows{count, row_bytes_ / word_bytes};
    format_.multiply(
        {.weights = Buffer(block.words.columns(first, width).data, word_bytes, {panel_lanes, 1},
                           {words, panel_lanes}, {ceil_div(width, panel_lanes), block.words.panel_stride}),
         .accumulator_init =
             Buffer(start.at(column, row), word_bytes, {width, 1}, {count, start.rows.stride}),
         .activation = static_cast<int>(is_last_block ? product.activation : Activation::identity),
         .multiplier =
             Buffer(multiplier.at(column, row), word_bytes, {width, 1}, {count, multiplier.rows.stride}),
         .height = height,
         .next_panel = next_panel.address + tile * words * next_panel.step,
         .next_panel_step = next_panel.step,
         .x = Buffer(header + cache_line, word_bytes,
                     {block.padded_size * format_.input_bytes / word_bytes, 1}, rows),
         .x_headers = Buffer(header, word_bytes, {header_words, 1}, rows),
         .weight_scales = Buffer(std::span(block.scales + first, round_up(width, panel_lanes))),
         .out = Buffer(out.at(column, row), word_bytes, {width, 1}, {count, product.out_stride})});
  });
}

void PackedWeights::run(const Context& context, Rows x, const std::byte* bias, Activation activation,
                        Rows out, std::int64_t second_half) const {
  constexpr std::int64_t max_rows = 256;
  // A block of converted rows stays in L2 while the weights stream past.
  const std::int64_t max_height =
      std::clamp<std::int64_t>(format_.multiply.task_bytes() / row_bytes_, 32, max_rows - 32);
  const Tasks tasks(x, out.width, max_height, format_.multiply.tile_rows, context);
  const WorkerArrays converted(context, tasks.workers, converted_bytes(tasks.height));
  const std::int64_t step =
      second_half > 0 ? std::min<std::int64_t>(gated_columns, tasks.width) : tasks.width;
  const WorkerArrays second_results(context, second_half > 0 ? tasks.workers : 0,
                                    tasks.height * step * word_bytes);
  // For each worker, the first row of the block that it last converted, or -1.
  std::array<std::int64_t, Threads::max_workers> converted_block;
  std::fill_n(converted_block.begin(), tasks.workers, -1);

  const auto convert_rows = [&](std::int64_t begin, std::int64_t end, std::byte* to, int worker) {
    std::array<Address, max_rows> addresses;
    for (std::int64_t row = begin; row < end; ++row) addresses[row - begin] = address_of(x.row(row));
    convert(std::span(addresses).first(end - begin), to, converted[worker] + tasks.height * row_bytes_);
  };
  const Threads threads = Threads(context).at_most(tasks.workers);
  // If there is only one block of rows, each thread converts a part of it, and all read the one result.
  const bool is_shared = tasks.row_tasks == 1;
  if (is_shared) {
    threads.split(x.count, std::max<std::int64_t>(x.count / tasks.workers, 2),
                  [&](std::int64_t begin, std::int64_t end, int worker) {
                    convert_rows(begin, end, converted[0] + begin * row_bytes_, worker);
                  });
  }

  const auto run_task = [&](std::int64_t task, int worker) {
    const std::int64_t row = task / tasks.column_tasks * tasks.height;
    const std::int64_t rows = std::min(tasks.height, x.count - row);
    if (!is_shared && converted_block[worker] != row) {
      converted_block[worker] = row;
      convert_rows(row, row + rows, converted[worker], worker);
    }
    const std::int64_t first = task % tasks.column_tasks * tasks.width;
    const std::int64_t end = std::min(first + tasks.width, out.width);
    const auto bias_at = [&](std::int64_t column) {
      return bias != nullptr ? bias + column * word_bytes : nullptr;
    };
    for (std::int64_t column = first; column < end; column += step) {
      Product product{.x = converted[is_shared ? 0 : worker],
                      .rows = rows,
                      .columns = {column, std::min(step, end - column)},
                      .bias = bias_at(column),
                      .activation = activation,
                      .out = out.row(row) + column * word_bytes,
                      .out_stride = out.width};
      if (second_half > 0) {
        product.multiplier = {second_results[worker], step};
        multiply({.x = product.x,
                  .rows = rows,
                  .columns = {second_half + column, product.columns.count},
                  .bias = bias_at(out.width + column),
                  .activation = Activation::identity,
                  .out = product.multiplier.data,
                  .out_stride = step});
      }
      multiply(product);
    }
  };
  threads.split(tasks.row_tasks * tasks.column_tasks, 1,
                [&](std::int64_t begin, std::int64_t end, int worker) {
                  for (std::int64_t task = begin; task < end; ++task) run_task(task, worker);
                });
}

}  // namespace raglan
