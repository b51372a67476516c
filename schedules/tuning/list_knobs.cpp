// Prints every knob, for tools/raglan_tune/space.py. Each line is FAMILY SHAPE BACKEND KNOB DEFAULT VALUE...
#include <iostream>

#include "all_knobs.h"  // The build writes this. It includes each schedules/FAMILY/knobs.h.
#include "schedules/tuning/space.h"

int main() {
  using namespace raglan::tuning;
  for (const Space* space : Space::all()) {
    for (const Knob& knob : space->knobs) {
      std::cout << space->family << ' ' << space->shape
                << (space->backend == Backend::gpu ? " gpu " : " cpu ") << knob.name << ' '
                << knob.default_value;
      for (const int value : knob.values) std::cout << ' ' << value;
      std::cout << '\n';
    }
  }
  return std::cout.flush() ? 0 : 1;
}
