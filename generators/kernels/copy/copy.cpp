// Copies, fills and broadcasts, which are all the same kernel with different strides.
#include "generators/kernels/copy/constants.h"
#include "generators/support/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/copy/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(CopyOrder order) { return gen::enum_key("CopyOrder", {"along_rows", "transposing"}, order); }

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

class Copy : public KernelGenerator<Copy> {
 public:
  Copy(int element_size, CopyOrder order) : word_(word_type(element_size)), order_(order) {}

  Input<Buffer<>> x{"x"};  // (column, row)
  Output<Buffer<>> out{"out"};

  void configure() {
    x.set_type(word_);
    out.set_type(word_);
    set_strided_rank(x, out);
  }

  void generate() {
    const std::vector<Var> at = strided_position();
    out(at) = x(at);

    start_at_zero(x, out);
    allow_any_stride(x);
    if (order_ == CopyOrder::transposing) {
      x.dim(1).set_stride(1);
      apply_schedule(schedules::TransposeStages{out, x, at[0], at[1],
                                                is_for_gpu() ? gpu_transposed_block : transposed_block});
      return;
    }
    allow_any_stride(out);
    apply_schedule(
        schedules::CopyStages{out, x, at[0], at[1], out.width(), x.dim(0).stride(), out.dim(0).stride()});
  }

 private:
  Halide::Type word_;
  CopyOrder order_;
};

/// A GPU needs its own fill kernel, because it cannot broadcast an element that is in host memory.
class Fill : public KernelGenerator<Fill> {
 public:
  explicit Fill(int element_size) : word_(word_type(element_size)) {}

  Input<std::uint64_t> bits{"bits"};
  Output<Buffer<void, gpu_rank>> out{"out"};

  void configure() { out.set_type(word_); }

  void generate() {
    out(strided_position()) = cast(word_, bits);

    start_at_zero(out);
    allow_any_stride(out);
    apply_schedule(schedules::FillStages{out});
  }

 private:
  Halide::Type word_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel copy{"copy"};
  Kernel fill{"fill_words"};
  for (const int size : element_sizes) {
    for (const CopyOrder order : {CopyOrder::along_rows, CopyOrder::transposing}) copy.add<Copy>(size, order);
    fill.add<Fill>(size);
  }
  return {copy, fill};
}

}  // namespace raglan::gen
