// The CPU's GEMM microkernel in `float32` and `float64`.
#include "generators/compiler/passes/addresses.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/microkernel.h"
#include "generators/kernels/gemm/variants.h"
#include "generators/support/storage.h"

namespace raglan::gen {
namespace {

/// A row of x is made of taps that may lie at any address, and each tap has `k_size` elements from `k_begin`
/// on. Every sum is accumulated in order of k, so the shape of a tile cannot change its bits.
class FloatMicrokernel : public Microkernel<FloatMicrokernel> {
 public:
  FloatMicrokernel(const Halide::Type& type, Epilogue epilogue)
      : type_(type), is_plain_(epilogue == Epilogue::plain) {}

  [[nodiscard]] GemmTypes gemm_types() const { return {type_, type_, type_, type_}; }

  Input<Buffer<std::uint64_t, 2>> addresses{"addresses"};  // (tap, row)
  Input<int> k_begin{"k_begin"};
  Input<int> k_size{"k_size"};

  void generate() {
    const Halide::RDom k(0, k_size, 0, addresses.width(), "k");
    const Expr x = element_at(types.input, addresses(k.y, row), k_begin + k.x);
    const Expr weight = reinterpret(types.weight, weight_word(k.y * k_size + k.x));
    sums(column, row) = multiply_add(x, weight, sums(column, row));
    const schedules::MicrokernelStages stages = finish(
        sums(column, row), k,
        [&](const Expr& total) {
          return is_plain_ ? rectify(activation, total) : activate(activation, total);
        },
        !is_plain_);

    start_at_zero(addresses);
    add_address_pass(get_pipeline());
    apply_schedule(schedules::FloatGemmStages{stages, is_plain_});
  }

 private:
  Halide::Type type_;
  bool is_plain_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel multiply{"gemm_microkernel"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Epilogue epilogue : {Epilogue::plain, Epilogue::any}) {
      multiply.add_as<FloatMicrokernel>({key_of(dtype), enum_key("Epilogue", {"plain", "any"}, epilogue)},
                                        compute_type(dtype), epilogue);
    }
  }
  return {multiply};
}

}  // namespace raglan::gen
