#pragma once

namespace raglan::test {

/// What the library is told about AMX, whatever the CPU and Linux say.
struct Pretence {
  bool has_amx = false;
  bool is_permitted = false;
};
inline Pretence pretend;

}  // namespace raglan::test
