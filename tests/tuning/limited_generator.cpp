// A generator whose variants share one tuning entry, but lower its knob to different limits. It can only
// select knobs, because its variants have no code.
#include "generators/support/kernel.h"

namespace raglan::gen {
namespace {

const tuning::Space space{"limited", "any", tuning::Backend::cpu, {{"rows", 12, {4, 6, 12}}}};

Kernel::Variant variant_with_room_for(int rows) {
  const auto read_knobs = [rows](Scheduling& scheduling) {
    scheduling.knobs.open(space);
    scheduling.knobs.limit("rows", rows);
    scheduling.knobs["rows"];  // Only a knob that has been read is recorded.
  };
  return {.keys = {}, .read_knobs = read_knobs, .lower = nullptr};
}

}  // namespace

std::vector<Kernel> kernels() {
  // The highest limit is neither the first nor the last.
  return {{.name = "limited",
           .variants = {variant_with_room_for(4), variant_with_room_for(8), variant_with_room_for(4)}}};
}

}  // namespace raglan::gen
