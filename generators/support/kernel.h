// A kernel is one name with many compiled variants. Its generator file lists them, and the build turns the
// list into a function in "kernels/NAME.h", which takes a variant's keys and returns the code to run.
#pragma once

#include <Halide.h>
#include <raglan/dtype.h>

#include <array>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "generators/compiler/gpu/bypass.h"
#include "generators/compiler/passes/ragged_loops.h"
#include "generators/compiler/passes/tuple_updates.h"
#include "generators/support/constants.h"
#include "schedules/common/scheduler.h"

namespace raglan::gen {

/// One of the values that pick a variant.
struct Key {
  std::string type;  ///< `int`, or an enum based on `std::uint8_t`.
  std::string name;
  int value;
};

Key enum_key(const std::string& type, const std::vector<std::string>& names, auto value) {
  return {type, names.at(static_cast<int>(value)), static_cast<int>(value)};
}

inline Key key_of(DType dtype) { return {"DType", std::string(name_of(dtype)), static_cast<int>(dtype)}; }

/// Kernels that only move data are keyed by the size of an element.
inline constexpr std::array element_sizes{1, 2, 4, 8};
inline Key key_of(int bytes) { return {"int", std::to_string(8 * bytes) + "bit", bytes}; }

/// What is needed to schedule one variant.
struct Scheduling {
  Halide::Target target;
  tuning::Knobs knobs;
  schedules::Extension extension = schedules::Extension::none;
  /// If set, this schedules the pipeline in place of Raglan's own schedule.
  std::function<void(Halide::Pipeline)> autoschedule_with{};
};

/// The base of Raglan's generators. They take their variant as constructor arguments.
template <class Self>
class KernelGenerator : public Halide::Generator<Self> {
 public:
  /// Builds and schedules the pipeline without lowering it. That is quick, and shows which knobs the schedule
  /// reads.
  void read_knobs(Scheduling& scheduling) {
    begin("unlowered", scheduling);
    this->build_pipeline();
  }

  Halide::Module lower(const std::string& symbol, Scheduling& scheduling) {
    begin(symbol, scheduling);
    Halide::Module module = this->build_module(symbol);
    if (is_for_gpu()) bypass_.restore(module);
    return module;
  }

 protected:
  [[nodiscard]] bool is_for_gpu() const { return this->get_target().has_gpu_feature(); }
  [[nodiscard]] schedules::Extension extension() const { return scheduling_->extension; }

  /// Returns the dimensions of a kernel that takes any strides. A GPU has more of them, since each one saves
  /// launches.
  [[nodiscard]] std::vector<Halide::Var> strided_position() const {
    std::vector<Halide::Var> position{Halide::Var("column"), Halide::Var("row")};
    if (is_for_gpu()) position.resize(gpu_rank);
    return position;
  }

  void set_strided_rank(auto&... buffers) const {
    (buffers.set_dimensions(static_cast<int>(strided_position().size())), ...);
  }

  /// Applies the family's `schedule_cpu` or `schedule_gpu`, which is found by the type of `stages`.
  void apply_schedule(auto stages) {
    schedules::Scheduler scheduler{this->get_target(), scheduling_->knobs, this->get_pipeline(), extension()};
    keep_tuple_updates_whole(scheduler.pipeline);
    if (scheduling_->autoschedule_with) {
      scheduling_->autoschedule_with(scheduler.pipeline);
      return;
    }
    add_ragged_loop_pass(scheduler.pipeline);
    if constexpr (requires { schedule_gpu(stages, scheduler); }) {
      if (is_for_gpu()) {
        schedule_gpu(stages, scheduler);
        bypass_.attach(scheduler.pipeline);
        return;
      }
    }
    if constexpr (requires { schedule_cpu(stages, scheduler); }) {
      if (!is_for_gpu()) {
        schedule_cpu(stages, scheduler);
        return;
      }
    }
    throw std::logic_error("this kernel has no schedule for that device");
  }

 private:
  void begin(const std::string& symbol, Scheduling& scheduling) {
    scheduling_ = &scheduling;
    this->init_from_context(Halide::GeneratorContext(scheduling.target));
    this->set_generator_names(symbol, symbol);
  }

  Scheduling* scheduling_ = nullptr;
  OffloadBypass bypass_;
};

struct Kernel {
  struct Variant {
    std::vector<Key> keys;
    std::function<void(Scheduling&)> read_knobs;
    std::function<Halide::Module(const std::string& symbol, Scheduling&)> lower;
  };

  /// Adds the variant that `Generator(arguments...)` makes, to be picked by `keys`.
  template <class Generator>
  void add_as(std::vector<Key> keys, const auto&... arguments) {
    const auto make = [=] { return std::make_unique<Generator>(arguments...); };
    variants.push_back({std::move(keys), [=](Scheduling& scheduling) { make()->read_knobs(scheduling); },
                        [=](const std::string& symbol, Scheduling& scheduling) {
                          return make()->lower(symbol, scheduling);
                        }});
  }

  /// Adds a variant whose keys are the generator's arguments, as is most often the case.
  template <class Generator>
  void add(const auto&... keys) {
    add_as<Generator>({key_of(keys)...}, keys...);
  }

  std::string name;
  /// The names that the host gives the parts of an output that is a tuple.
  std::vector<std::string> outputs{};
  /// The name of another kernel with the same arguments. The two then have one C++ type, so the host can
  /// choose between them at run time.
  std::string arguments_of{};
  std::vector<Variant> variants{};
};

/// Each generator file defines this.
std::vector<Kernel> kernels();

/// Declares that every dimension of these buffers starts at 0, which saves arithmetic in each call.
void start_at_zero(auto&&... buffers) {
  const auto set_mins = [](auto& buffer) {
    for (int d = 0; d < buffer.dimensions(); ++d) buffer.dim(d).set_min(0);
  };
  (set_mins(buffers), ...);
}

/// Returns a stage's values as a tuple, even if there is only one.
inline Halide::Tuple values_of(const Halide::FuncRef& stage) {
  return stage.size() == 1 ? Halide::Tuple(Halide::Expr(stage)) : Halide::Tuple(stage);
}

/// Lets dimension 0 have any stride. By default Halide assumes that it is dense.
void allow_any_stride(auto&... buffers) { (buffers.dim(0).set_stride(Halide::Expr()), ...); }

/// Returns `index`, with a promise that `count` indices from it on are inside dimension `d` of `buffer`. The
/// host must make sure of that. For a vector, promise its first index and then add the lane, because a
/// promise about each lane makes the loads scalar.
Halide::Expr inside(const auto& buffer, int d, const Halide::Expr& index, int count = 1) {
  return Halide::unsafe_promise_clamped(index, buffer.dim(d).min(), buffer.dim(d).max() - (count - 1));
}

}  // namespace raglan::gen
