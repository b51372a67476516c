// Combines each row with values of its sequence. It is the second half of the backward pass of pooling and of
// softmax, whose first half reduces each sequence.
#include "generators/kernels/row_moves/variants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/maths.h"
#include "generators/support/storage.h"
#include "schedules/row_moves/stages.h"

namespace raglan::gen {
namespace {

class SpreadRows : public KernelGenerator<SpreadRows> {
 public:
  SpreadRows(DType dtype, Spread spread) : dtype_(dtype), spread_(spread) {}

  Input<Buffer<void, 2>> x{"x"};  // (column, row)
  Input<Buffer<void, 2>> g{"g"};
  Input<Buffer<void, 2>> a{"a"};  // (column, sequence)
  Input<Buffer<void, 2>> b{"b"};
  Input<Buffer<int, 1>> sequences{"sequences"};  // The sequence of each row.
  Input<int> first_row{"first_row"};             // The number of row 0 in the whole batch.
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    for (auto* input : {&x, &g, &b}) input->set_type(word_type(dtype_));
    a.set_type(word_type(spread_ == Spread::chosen ? DType::int32 : dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    out(column_, row_) = encode(dtype_, result());
    start_at_zero(x, g, a, b, sequences, out);
    // With this promise, rows of one element are known to be dense.
    out.dim(1).set_stride(out.width());
    for (auto* input : {&x, &g, &a, &b}) input->dim(1).set_stride(out.width());
    apply_schedule(schedules::SpreadStages{out, column_, row_});
  }

 private:
  Expr result() {
    const auto of_row = [&](const auto& input) { return decode(dtype_, input(column_, row_)); };
    const auto word_of_sequence = [&](const auto& input) {
      return input(column_, inside(input, 1, sequences(row_)));
    };
    const auto of_sequence = [&](const auto& input) { return decode(dtype_, word_of_sequence(input)); };
    switch (spread_) {
      case Spread::chosen:
        return select(decode(DType::int32, word_of_sequence(a)) == first_row + row_, of_sequence(b),
                      literal(compute_type(dtype_), 0));
      case Spread::centered: return (of_row(x) - of_sequence(a)) * of_sequence(b);
      case Spread::softmax: return of_row(x) * (of_row(g) - of_sequence(a));
      case Spread::log_softmax: return of_row(g) - maths::exp(of_row(x)) * of_sequence(a);
      case Spread::projected: break;
    }
    return (of_row(g) - of_row(x) * of_sequence(a)) / of_sequence(b);
  }

  DType dtype_;
  Spread spread_;
  const Var column_{"column"}, row_{"row"};
};

}  // namespace

std::vector<Kernel> kernels() {
  const std::vector<std::string> names{"chosen", "centered", "softmax", "log_softmax", "projected"};
  Kernel kernel{"spread_rows"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto spread = static_cast<Spread>(i);
      kernel.add_as<SpreadRows>({key_of(dtype), enum_key("Spread", names, spread)}, dtype, spread);
    }
  }
  return {kernel};
}

}  // namespace raglan::gen
