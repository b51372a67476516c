// The linker sends the library's calls of two functions of "cpu_features.h" here.
#include "tests/isas/pretend_amx.h"

#include "runtime/dispatch/cpu_features.h"

namespace raglan::test {

cpu::Features real_features() asm("__real__ZN6raglan3cpu15usable_featuresEv");
bool is_really_permitted() asm("__real__ZN6raglan3cpu16is_amx_permittedEv");

// NOLINTBEGIN(misc-use-internal-linkage)
cpu::Features features() asm("__wrap__ZN6raglan3cpu15usable_featuresEv");
cpu::Features features() { return real_features() | (pretend.has_amx ? cpu::amx : 0); }

bool is_permitted() asm("__wrap__ZN6raglan3cpu16is_amx_permittedEv");
bool is_permitted() { return pretend.is_permitted || is_really_permitted(); }
// NOLINTEND(misc-use-internal-linkage)

}  // namespace raglan::test
